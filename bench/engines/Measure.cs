using System;
using System.Diagnostics;
using System.Threading;
using Throng;
using Tour;

namespace Bench
{
    /// <summary>Prints the entities in view and the microseconds of each frame that took a snapshot.</summary>
    internal static class Measure
    {
        public static void Run(string url, double seconds)
        {
            using var client = new TourClient();
            client.Join(url, "C#");
            for (var whole = Stopwatch.StartNew(); whole.Elapsed.TotalSeconds < seconds; Thread.Sleep(16))
            {
                ulong tick = client.Tick;
                long began = Stopwatch.GetTimestamp();
                client.Update();
                float sum = 0;
                foreach (Entity entity in client.All<Entity>())
                    sum += entity.Pose.Position.X;
                double microseconds = (Stopwatch.GetTimestamp() - began) * 1e6 / Stopwatch.Frequency;
                if (client.Tick != tick && sum > 0)
                    Console.WriteLine($"frame {client.Entities.Count} {microseconds}");
            }
        }
    }
}
