#nullable enable
using System;

namespace Throng
{
    public unsafe partial class Client
    {
        private string stepType = "";
        private Action<Value>? fillStep;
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
        /// <param name="fill">Fills in a step, once a tick. If it is null, send your own while <see cref="StepIsDue"/>.</param>
        /// <param name="take">
        /// Does what the server does for a step, with <see cref="Move"/> and <see cref="Predicted"/>. It runs
        /// several times for one step, so it should do nothing else.
        /// </param>
        public void Predict(string type, Action<Value>? fill, Action<Value> take)
        {
            fixed (byte* name = Texts.Borrow(type))
                Native.throng_client_expect_steps(Handle, name);
            stepType = type;
            fillStep = fill;
            takeStep = take;
        }

        /// <summary>Moves the predicted avatar exactly as the server's throng_move does.</summary>
        public void Move(Vec3 step) => Native.throng_client_move(Handle, step);

        private void TakeSteps()
        {
            if (takeStep == null)
                return;
            while (IsOpen && fillStep != null && StepIsDue && BeginInput(stepType) is Value step)
            {
                fillStep(step);
                if (!IsOpen || !SendInput())
                    break;
            }
            while (IsOpen && Find(Native.throng_client_next_step(handle)) is Value step)
                takeStep(step);
        }
    }
}
