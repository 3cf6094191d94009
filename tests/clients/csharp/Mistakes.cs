using System;
using System.IO;
using Throng;

namespace Tests
{
    /// <summary>Prints what each slip throws. The file has the payloads that bring a sampler into view.</summary>
    internal static class Mistakes
    {
        public static void Run(string file)
        {
            var client = new Client();
            void Arrive()
            {
                client.Restart();
                foreach (string line in File.ReadLines(file))
                    client.Deliver(Commands.FromHex(line));
                client.Update();
            }

            Try(() => client.Join("127.0.0.1:7777", "Ada"));
            Try(() => _ = client.Geometry.Bounds);
            Arrive();
            Entity first = client.Entities[0];
            Value kept = first.Fields;
            Try(() => _ = first.Fields[new Field("sampler.nmae")]);
            Try(() => _ = first.Fields["nmae"]);
            Try(() => _ = first.Fields[new Field("walker.health")]);
            Try(() => _ = first.Fields["name"].Number);
            Try(() => _ = first.Fields["bag"][2]);
            Try(() => client.BeginInput("smaple"));
            Arrive();
            Try(() => _ = kept["name"]);
            Try(() => _ = first.Pose);
            client.Left += _ => Try(client.Update);
            client.Entered += _ => client.Dispose();
            Arrive();
            Try(client.Update);
        }

        private static void Try(Action slip)
        {
            try
            {
                slip();
                Console.WriteLine("nothing was thrown");
            }
            catch (Exception thrown)
            {
                Console.WriteLine($"{thrown.GetType().Name}: {thrown.Message.Split('\n')[0]}");
            }
        }
    }
}
