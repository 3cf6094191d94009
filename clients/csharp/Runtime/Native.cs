#nullable enable
using System;
using System.Runtime.InteropServices;

namespace Throng
{
    /// <summary>
    /// throng/client.h. Every argument is blittable, so nothing is marshalled, and the library never
    /// calls back, so IL2CPP needs no stubs. C's bool is a byte.
    /// </summary>
    internal static unsafe class Native
    {
#if UNITY_IOS && !UNITY_EDITOR
        private const string Library = "__Internal";
#else
        private const string Library = "throng-client";
#endif
        internal const int PayloadBytes = 1200;
        internal const int TokenBytes = 2048;
        internal const int CountCorrections = 5;
        internal const int EntityEntered = 1;
        internal const int EntityChanged = 2;

#pragma warning disable CS0649 // The library fills these in.
        internal struct Error
        {
            public int Code;
            public fixed byte Message[508];
        }

        internal struct Options
        {
            public uint Size;
            public uint Blind;
            public byte* Expects;
            public double DelayTicks;
        }

        internal struct JoinOptions
        {
            public uint Size;
            public byte* Url;
            public byte* Name;
            public byte* Credential;
            public byte* Requirements;
        }

        internal struct Request
        {
            public byte* Url;
            public byte* Body;
            public double TimeoutSeconds;
            public uint Id;
        }

        internal struct Value
        {
            public IntPtr Field;
            public IntPtr Words;
        }

        internal struct Change
        {
            public ulong Entity;
            public int Kind;
        }

        internal struct Box
        {
            public Vec3 Min;
            public Vec3 Max;
            public byte* Material;
            public uint Blocks;
        }
#pragma warning restore CS0649

        [DllImport(Library)] internal static extern IntPtr throng_client_create(Options* options, Error* error);
        [DllImport(Library)] internal static extern void throng_client_destroy(IntPtr client);
        [DllImport(Library)] internal static extern byte throng_client_connect(IntPtr client, byte* connectToken, Error* error);
        [DllImport(Library)] internal static extern int throng_client_update(IntPtr client);
        [DllImport(Library)] internal static extern void throng_client_flush(IntPtr client);
        [DllImport(Library)] internal static extern int throng_client_state(IntPtr client);
        [DllImport(Library)] internal static extern byte* throng_client_reason(IntPtr client);
        [DllImport(Library)] internal static extern void throng_client_leave(IntPtr client);
        [DllImport(Library)] internal static extern ulong throng_client_avatar(IntPtr client);
        [DllImport(Library)] internal static extern ulong throng_client_tick(IntPtr client);
        [DllImport(Library)] internal static extern double throng_client_tick_seconds(IntPtr client);
        [DllImport(Library)] internal static extern IntPtr throng_client_geometry(IntPtr client);
        [DllImport(Library)] internal static extern byte* throng_client_area(IntPtr client);
        [DllImport(Library)] internal static extern ulong throng_client_count(IntPtr client, int counter);
        [DllImport(Library)] internal static extern byte throng_client_join(IntPtr client, JoinOptions* options, Error* error);
        [DllImport(Library)] internal static extern byte throng_client_next_request(IntPtr client, Request* request);
        [DllImport(Library)] internal static extern void throng_client_answer(IntPtr client, uint request, int status, byte* body, UIntPtr size, double seconds);
        [DllImport(Library)] internal static extern byte* throng_client_credential(IntPtr client);
        [DllImport(Library)] internal static extern byte* throng_client_account(IntPtr client);
        [DllImport(Library)] internal static extern byte* throng_client_contract(IntPtr client);
        [DllImport(Library)] internal static extern int throng_client_join_status(IntPtr client);
        [DllImport(Library)] internal static extern uint throng_client_queue_position(IntPtr client);
        [DllImport(Library)] internal static extern Value throng_value_at(Value value, byte* path);
        [DllImport(Library)] internal static extern Value throng_value_item(Value value, uint index);
        [DllImport(Library)] internal static extern Value throng_value_key(Value value, uint index);
        [DllImport(Library)] internal static extern byte* throng_value_name(Value value);
        [DllImport(Library)] internal static extern byte* throng_value_class(Value value, byte* path);
        [DllImport(Library)] internal static extern uint throng_value_count(Value value, byte* path);
        [DllImport(Library)] internal static extern double throng_value_number(Value value, byte* path);
        [DllImport(Library)] internal static extern ulong throng_value_id(Value value, byte* path);
        [DllImport(Library)] internal static extern byte* throng_value_text(Value value, byte* path);
        [DllImport(Library)] internal static extern byte* throng_value_bytes(Value value, byte* path);
        [DllImport(Library)] internal static extern Vec3 throng_value_vector(Value value, byte* path);
        [DllImport(Library)] internal static extern byte throng_value_set_number(Value value, byte* path, double number);
        [DllImport(Library)] internal static extern byte throng_value_set_vector(Value value, byte* path, Vec3 vector);
        [DllImport(Library)] internal static extern byte throng_value_set_id(Value value, byte* path, ulong id);
        [DllImport(Library)] internal static extern byte throng_value_set_text(Value value, byte* path, byte* text);
        [DllImport(Library)] internal static extern byte throng_value_set_bytes(Value value, byte* path, byte* bytes, uint size);
        [DllImport(Library)] internal static extern byte throng_value_set_count(Value value, byte* path, uint count);
        [DllImport(Library)] internal static extern uint throng_client_field(IntPtr client, byte* path, Error* error);
        [DllImport(Library)] internal static extern Value throng_client_read(IntPtr client, Value value, uint field);
        [DllImport(Library)] internal static extern Value throng_client_entity(IntPtr client, ulong entity);
        [DllImport(Library)] internal static extern ulong throng_client_parent(IntPtr client, ulong entity);
        [DllImport(Library)] internal static extern uint throng_client_teleports(IntPtr client, ulong entity);
        [DllImport(Library)] internal static extern byte throng_client_next_change(IntPtr client, Change* change);
        [DllImport(Library)] internal static extern Value throng_client_next_event(IntPtr client);
        [DllImport(Library)] internal static extern Value throng_client_begin_input(IntPtr client, byte* type);
        [DllImport(Library)] internal static extern byte throng_client_send_input(IntPtr client);
        [DllImport(Library)] internal static extern double throng_client_draw_tick(IntPtr client);
        [DllImport(Library)] internal static extern double throng_client_server_tick(IntPtr client);
        [DllImport(Library)] internal static extern double throng_client_latency_seconds(IntPtr client);
        [DllImport(Library)] internal static extern EntityPose throng_client_pose(IntPtr client, ulong entity, double tick);
        [DllImport(Library)] internal static extern void throng_client_poses(IntPtr client, ulong* entities, uint count, double tick, EntityPose* poses);
        [DllImport(Library)] internal static extern void throng_client_expect_steps(IntPtr client, byte* type);
        [DllImport(Library)] internal static extern byte throng_client_step_is_due(IntPtr client);
        [DllImport(Library)] internal static extern Value throng_client_next_step(IntPtr client);
        [DllImport(Library)] internal static extern Value throng_client_predicted(IntPtr client);
        [DllImport(Library)] internal static extern void throng_client_move(IntPtr client, Vec3 step);
        [DllImport(Library)] internal static extern void throng_client_restart(IntPtr client);
        [DllImport(Library)] internal static extern void throng_client_set_time(IntPtr client, double seconds);
        [DllImport(Library)] internal static extern void throng_client_deliver(IntPtr client, byte* payload, UIntPtr size);
        [DllImport(Library)] internal static extern UIntPtr throng_client_reply(IntPtr client, byte* payload);
        [DllImport(Library)] internal static extern byte* throng_client_redirect(IntPtr client);
        [DllImport(Library)] internal static extern Box* throng_geometry_bounds(IntPtr geometry);
        [DllImport(Library)] internal static extern Box* throng_geometry_box(IntPtr geometry, uint index);
        [DllImport(Library)] internal static extern float throng_geometry_ray(IntPtr geometry, Vec3 from, Vec3 to);
        [DllImport(Library)] internal static extern Vec3 throng_geometry_move(IntPtr geometry, Vec3 from, Vec3 step, float radius);
        [DllImport(Library)] internal static extern byte throng_geometry_fits(IntPtr geometry, Vec3 position, float radius);
    }
}
