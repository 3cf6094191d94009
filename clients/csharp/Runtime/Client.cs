#nullable enable
using System;
using System.Runtime.InteropServices;

namespace Throng
{
    public enum ClientState
    {
        /// <summary>Not yet joined, or left.</summary>
        Idle,
        /// <summary>Joining, waiting in a queue, or moving to another mirror.</summary>
        Connecting,
        /// <summary>Snapshots are arriving.</summary>
        Playing,
        /// <summary>One that joined is trying to come back. The last view stays readable.</summary>
        Lost,
        /// <summary>Trying again would not help.</summary>
        Refused,
    }

    /// <summary>
    /// A player in a Throng world. Join, call <see cref="Update"/> in every frame, and dispose of it at the
    /// end. Use it from one thread, on which it raises all its events. <c>throng schema --csharp</c> writes a
    /// subclass with your game's types.
    /// </summary>
    public unsafe partial class Client : IDisposable
    {
        private IntPtr handle;
        private uint[] fieldHandles = Array.Empty<uint>();
        private bool isDispatching;

        /// <param name="expects">What it needs of a server's schema, as words like "hero.health:number".</param>
        /// <param name="delayTicks">How far behind the server others are drawn: up to 12, and 0 means 2.5.</param>
        public Client(string expects = "", double delayTicks = 0)
        {
            Native.Error error;
            fixed (byte* words = Texts.Encode(expects))
            {
                var options = new Native.Options { Size = (uint)sizeof(Native.Options), Expects = words, DelayTicks = delayTicks };
                handle = Native.throng_client_create(&options, &error);
            }
            if (handle == IntPtr.Zero)
                throw Failure(&error);
        }

        /// <summary>The state has changed, or the <see cref="Reason"/> for it.</summary>
        public event Action<ClientState>? StateChanged;

        /// <summary>The server has told this player something. The value's name is its type.</summary>
        public event Action<Value>? EventReceived;

        /// <summary>As of the last update.</summary>
        public ClientState State { get; private set; }

        /// <summary>Why it was lost or refused.</summary>
        public string Reason { get; private set; } = "";

        public Geometry Geometry => new Geometry(this);

        /// <summary>The area whose map that is; empty for the open world.</summary>
        public string Area => Texts.Read(Native.throng_client_area(Handle));

        /// <summary>The newest that has arrived.</summary>
        public ulong Tick => Native.throng_client_tick(Handle);

        public double TickSeconds => Native.throng_client_tick_seconds(Handle);

        /// <summary>The tick to draw in this frame, with its fraction.</summary>
        public double DrawTick => Native.throng_client_draw_tick(Handle);

        /// <summary>The tick that the server is at, if the link takes as long each way.</summary>
        public double ServerTick => Native.throng_client_server_tick(Handle);

        /// <summary>From sending an input to seeing it applied, lately.</summary>
        public double LatencySeconds => Native.throng_client_latency_seconds(Handle);

        /// <summary>For another transport: the token for a mirror that the server would rather you used, or nothing.</summary>
        public ReadOnlySpan<byte> Redirect
        {
            get
            {
                byte* token = Native.throng_client_redirect(Handle);
                return new ReadOnlySpan<byte>(token, token == null ? 0 : Native.TokenBytes);
            }
        }

        internal IntPtr Handle => IsOpen ? handle : throw new ObjectDisposedException(nameof(Client));

        internal Texts Texts { get; } = new Texts();

        /// <summary>Rises whenever the library may move or free what a <see cref="Value"/> points to.</summary>
        internal uint Generation { get; private set; }

        internal bool HasSchema => Native.throng_client_geometry(Handle) != IntPtr.Zero;

        private bool IsOpen => handle != IntPtr.Zero;

        /// <summary>Reads what has arrived, raises the events for it, and sends what is due. It never waits.</summary>
        public void Update()
        {
            if (isDispatching)
                throw new InvalidOperationException("a handler of the client's events cannot update it");
            Generation++;
            _ = Native.throng_client_update(Handle);
            ServeRequests();
            isDispatching = true;
            try
            {
                Dispatch();
            }
            finally
            {
                isDispatching = false;
            }
        }

        /// <summary>A blank input to fill in and then <see cref="SendInput"/>; null before the client first plays.</summary>
        public Value? BeginInput(string type)
        {
            Value? input;
            fixed (byte* name = Texts.Borrow(type))
                input = Find(Native.throng_client_begin_input(Handle, name));
            return input == null && HasSchema ? throw new ArgumentException($"the server has no input '{type}'") : input;
        }

        /// <summary>False if none was begun, or if too many are unapplied.</summary>
        public bool SendInput() => Native.throng_client_send_input(Handle) != 0;

        /// <summary>For another transport: call for each new connection.</summary>
        public void Restart() => Native.throng_client_restart(Handle);

        /// <summary>For another transport: gives it the time by a steady clock, before delivering and in each frame.</summary>
        public void SetTime(double seconds) => Native.throng_client_set_time(Handle, seconds);

        /// <summary>For another transport: reads one payload. The next update raises the events for it.</summary>
        public void Deliver(ReadOnlySpan<byte> payload)
        {
            Generation++;
            fixed (byte* bytes = &MemoryMarshal.GetReference(payload))
                Native.throng_client_deliver(Handle, bytes, (UIntPtr)payload.Length);
        }

        /// <summary>For another transport: writes the payload to send now into 1,200 bytes, and returns its size.</summary>
        public int Reply(Span<byte> payload)
        {
            fixed (byte* bytes = payload.Slice(0, Native.PayloadBytes))
                return (int)Native.throng_client_reply(Handle, bytes);
        }

        /// <summary>Says goodbye to the server. The avatar stays for the grace period.</summary>
        public void Dispose()
        {
            Generation++;
            Native.throng_client_destroy(handle);
            handle = IntPtr.Zero;
            foreach (Entity entity in entities)
                entity.LeaveView();
            entities.Clear();
            entitiesById.Clear();
            GC.SuppressFinalize(this);
        }

        internal Value? Find(Native.Value value) => value.Field == IntPtr.Zero ? (Value?)null : new Value(this, value);

        internal uint Resolve(Field field)
        {
            if (field.Number >= fieldHandles.Length)
                Array.Resize(ref fieldHandles, field.Number * 2);
            ref uint resolved = ref fieldHandles[field.Number];
            if (resolved != 0)
                return resolved;
            Native.Error error;
            fixed (byte* path = Texts.Borrow(field.Path))
                resolved = Native.throng_client_field(Handle, path, &error);
            return resolved != 0 ? resolved : throw Failure(&error);
        }

        /// <summary>The generated subclass raises its typed events from here.</summary>
        protected virtual void Hear(Value heard)
        {
        }

        private static Exception Failure(Native.Error* error)
        {
            const int invalid = 1;
            string message = Texts.Decode(error->Message);
            return error->Code == invalid ? new ArgumentException(message) : (Exception)new InvalidOperationException(message);
        }

        // Any handler may dispose of the client. If one throws, the next update goes on from there.
        private void Dispatch()
        {
            arePosesFresh = false;
            DispatchState();
            DispatchChanges();
            while (IsOpen && Find(Native.throng_client_next_event(handle)) is Value heard)
            {
                EventReceived?.Invoke(heard);
                if (IsOpen)
                    Hear(heard);
                Generation++;
            }
            TakeSteps();
            arePosesFresh = false;
            if (IsOpen)
                Native.throng_client_flush(handle);
        }

        private void DispatchState()
        {
            var state = (ClientState)Native.throng_client_state(Handle);
            string reason = Texts.Read(Native.throng_client_reason(Handle));
            if (state == State && reason == Reason)
                return;
            State = state;
            Reason = reason;
            StateChanged?.Invoke(state);
        }
    }
}
