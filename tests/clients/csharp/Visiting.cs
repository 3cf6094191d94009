using System;
using System.Collections.Generic;
using System.Threading;
using Throng;
using Tour;

namespace Tests
{
    /// <summary>A visitor of ../tour/scenario.mjs.</summary>
    internal static class Visiting
    {
        public static void Run(string url, string name)
        {
            using var client = new TourClient();
            var echoes = new Queue<Echo>(256);
            bool isDone = false;
            uint steps = 0, asked = 0;
            client.Entered += entity => Console.WriteLine($"entered {entity.Type}");
            client.Left += entity => Console.WriteLine($"left {entity.Type}");
            client.EchoReceived += echoes.Enqueue;
            client.FarewellReceived += _ => isDone = true;
            client.Predict(
                () => new Steer { X = (float)Math.Cos(++steps / 10.0), Y = (float)Math.Sin(steps / 10.0) },
                step => client.Move(new Vec3(step.X * 6 * (float)client.TickSeconds, step.Y * 6 * (float)client.TickSeconds)));
            client.Join(url, name, requirements: "{\"latency_ms\": 2000}");

            string said = "";
            long allocated = 0;
            for (uint askedAt = 0; !isDone && client.State != ClientState.Refused; Thread.Sleep(16))
            {
                long before = GC.GetAllocatedBytesForCurrentThread();
                client.Update();
                if (steps >= askedAt + 5 && client.Send(new Ask { Number = asked + 1 }))
                    (asked, askedAt) = (asked + 1, steps);
                double lead = 0;
                foreach (Visitor visitor in client.All<Visitor>())
                    lead += visitor.Name == name ? Distance(visitor.Pose.Position, visitor.Position) : 0;
                allocated += GC.GetAllocatedBytesForCurrentThread() - before;

                string state = $"state {client.State.ToString().ToLowerInvariant()} {client.QueuePosition} {client.Account}";
                if (state != said)
                    Console.WriteLine(said = state);
                for (; client.Avatar is Visitor own && echoes.Count > 0; echoes.Dequeue())
                    Console.WriteLine($"echo {echoes.Peek().Number} {echoes.Peek().Edition} {own.Id} {own.Name} {client.Corrections} {lead} {allocated}");
            }
            Console.Error.Write(client.Reason);
        }

        private static double Distance(Vec3 from, Vec3 to) => Math.Sqrt(Math.Pow(from.X - to.X, 2) + Math.Pow(from.Y - to.Y, 2));
    }
}
