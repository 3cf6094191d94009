#nullable enable
using System;

namespace Throng
{
    public unsafe partial class Client
    {
        private Func<bool>? sendStep;
        private Action<Value>? takeStep;

        /// <summary>
        /// The avatar's position and other predicted fields, to read and set, after every step so far. Null
        /// until the server sends them.
        /// </summary>
        public Value? Predicted => Find(Native.throng_client_predicted(Handle));

        /// <summary>How many snapshots have moved the prediction by 1 cm or more.</summary>
        public ulong Corrections => Native.throng_client_count(Handle, Native.CountCorrections);

        /// <summary>True once a tick, until a step is sent.</summary>
        public bool StepIsDue => Native.throng_client_step_is_due(Handle) != 0;

        /// <summary>Moves the avatar without waiting for the server. One that does not predict this input is refused.</summary>
        /// <param name="type">The input that world.yaml predicts.</param>
        /// <param name="send">Sends a step, once a tick, and says whether it did. If it is null, send them while <see cref="StepIsDue"/>.</param>
        /// <param name="take">
        /// Does what the server does for a step, with <see cref="Move"/> and <see cref="Predicted"/>. It runs
        /// several times for one step, so it should do nothing else.
        /// </param>
        public void Predict(string type, Func<bool>? send, Action<Value> take)
        {
            fixed (byte* name = Texts.Borrow(type))
                Native.throng_client_expect_steps(Handle, name);
            sendStep = send;
            takeStep = take;
        }

        /// <summary>Moves the predicted avatar exactly as the server's throng_move does.</summary>
        public void Move(Vec3 step) => Native.throng_client_move(Handle, step);

        private void TakeSteps()
        {
            if (takeStep == null)
                return;
            while (IsOpen && sendStep != null && StepIsDue)
            {
                if (!sendStep())
                    break;
            }
            while (IsOpen && Find(Native.throng_client_next_step(handle)) is Value step)
                takeStep(step);
        }
    }
}
