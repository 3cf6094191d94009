#nullable enable
using System;

namespace Throng
{
    /// <summary>
    /// Something in a player's view. It always reads as its newest state, and what the player may not see
    /// is zero. Once it has left, only its id and type can be read; if it comes back, it is another object.
    /// </summary>
    public class Entity
    {
        private Client? client;

        /// <summary>Names it for ever.</summary>
        public ulong Id { get; private set; }

        /// <summary>Its type's name in the schema.</summary>
        public string Type { get; private set; } = "";

        public bool IsInView => client != null;

        /// <summary>Its parent's id, or 0.</summary>
        public ulong Parent => Native.throng_client_parent(Viewer.Handle, Id);

        /// <summary>Changes when it teleports.</summary>
        public uint Teleports => Native.throng_client_teleports(Viewer.Handle, Id);

        /// <summary>Where to draw it in this frame. The avatar's is predicted.</summary>
        public EntityPose Pose => Viewer.FreshPoses[ViewIndex];

        public Value Fields => Viewer.Find(Native.throng_client_entity(Viewer.Handle, Id)) ?? throw HasLeft();

        /// <summary>Its index in <see cref="Client.Entities"/>.</summary>
        internal int ViewIndex { get; set; }

        private Client Viewer => client ?? throw HasLeft();

        /// <summary>Between its last 16 snapshots. It holds still beyond the newest.</summary>
        public EntityPose PoseAt(double tick) => Native.throng_client_pose(Viewer.Handle, Id, tick);

        internal void EnterView(Client viewer, ulong id, string type)
        {
            client = viewer;
            Id = id;
            Type = type;
        }

        internal void LeaveView() => client = null;

        private InvalidOperationException HasLeft() => new InvalidOperationException($"{Type} {Id} has left the view");
    }
}
