using System;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Linq;
using Throng;
using Vectors;

namespace Tests
{
    /// <summary>Runs a file of the commands in ../vectors/check.mjs.</summary>
    internal static class Commands
    {
        private static readonly CultureInfo Plain = CultureInfo.InvariantCulture;
        private static readonly List<string> Events = new List<string>();
        private static Client client = new Client();
        private static Sampled sampled;

        public static void Run(string file)
        {
            foreach (string line in File.ReadLines(file))
            {
                string answer = Obey(line.Split('\t'));
                if (answer != null)
                    Console.WriteLine("= " + answer);
                client.Update();
            }
        }

        public static byte[] FromHex(string hex) =>
            Enumerable.Range(0, hex.Length / 2).Select(at => Convert.ToByte(hex.Substring(at * 2, 2), 16)).ToArray();

        private static string Obey(string[] words)
        {
            switch (words[0])
            {
                case "client":
                    Start(new Client(words[1]));
                    return null;
                case "typed":
                    var typed = new VectorsClient();
                    typed.SampledReceived += heard => sampled = heard;
                    Start(typed);
                    return null;
                case "time":
                    client.SetTime(Number(words[1]));
                    return null;
                case "restart":
                    client.Restart();
                    return null;
                case "deliver":
                    client.Deliver(FromHex(words[1]));
                    return null;
                case "predict":
                    client.Predict("step", null, step => client.Move(new Vec3((float)step["x"].Number, 0)));
                    return null;
                case "copy":
                    ((VectorsClient)client).Send(words[1] == "event" ? Copy(sampled) : Copy((Sampler)client.Entities[0]));
                    return null;
                default:
                    return Answer(words);
            }
        }

        private static void Start(Client next)
        {
            client.Dispose();
            client = next;
            Events.Clear();
            client.EventReceived += heard => Events.Add($"{{\"type\":\"{heard.Name}\",\"fields\":{Json(heard)}}}");
        }

        private static string Answer(string[] words)
        {
            Vec3 Point(int at) => new Vec3((float)Number(words[at]), (float)Number(words[at + 1]), (float)Number(words[at + 2]));
            return words[0] switch
            {
                "send" => Json(Send(words)),
                "steps" => Json(SendSteps(words)),
                "look" => Look(),
                "entities" => Braced(client.Entities.Select(Json)),
                "events" => TakeEvents(),
                "predicted" => Json(client.Predicted.Value),
                "reply" => Reply(),
                "pose" => Json(client.Find(ulong.Parse(words[1], Plain)).PoseAt(Number(words[2]))),
                "drawn" => Json(client.Avatar.Pose),
                "boxes" => Listed(client.Geometry.GetBoxes().Select(Json)),
                "ray" => Json(client.Geometry.Ray(Point(1), Point(4))),
                "move" => Json(client.Geometry.Move(Point(1), Point(4), (float)Number(words[7]))),
                _ => Json(client.Geometry.Fits(Point(1), (float)Number(words[4]))),
            };
        }

        private static bool Send(string[] words)
        {
            try
            {
                if (!(client.BeginInput(words[1]) is Value input))
                    return false;
                foreach (string[] setting in words.Skip(3).Select(each => each.Split(" ".ToCharArray(), 3)))
                    Set(setting[0], input[setting[1]], setting[2]);
                return client.SendInput();
            }
            catch (Exception refusal) when (refusal is ArgumentException || refusal is KeyNotFoundException)
            {
                return false;
            }
        }

        private static void Set(string kind, Value value, string text)
        {
            float[] parts = kind == "v" ? text.Split(' ').Select(each => (float)Number(each)).ToArray() : null;
            if (kind == "n")
                value.Set(Number(text));
            else if (kind == "c")
                value.SetCount((int)Number(text));
            else if (value.Class == "vector")
                value.Set(new Vec3(parts[0], parts[1], parts[2]));
            else if (value.Class == "quaternion")
                value.Set(new Quat(parts[0], parts[1], parts[2], parts[3]));
            else if (value.Class == "bytes")
                value.SetBytes(FromHex(text));
            else if (value.Class == "entity" || value.Class == "int64")
                value.SetId(text[0] == '-' ? (ulong)long.Parse(text, Plain) : ulong.Parse(text, Plain));
            else
                value.Set(text);
        }

        private static int SendSteps(string[] words)
        {
            int count = 0;
            while (client.StepIsDue && Send(words))
                count++;
            return count;
        }

        private static Sample Copy(Sampler from) => new Sample
        {
            Flag = from.Flag,
            U8 = from.U8,
            U16 = from.U16,
            U32 = from.U32,
            U64 = from.U64,
            I8 = from.I8,
            I16 = from.I16,
            I32 = from.I32,
            I64 = from.I64,
            Angle = from.Angle,
            Place = from.Place,
            Vector = from.Vector,
            Turn = from.Turn,
            Friend = from.Friend,
            Name = from.Name,
            Data = from.Data,
            Pair = from.Pair.ToArray(),
            Bag = from.Bag.ToList().ToArray(),
            Scores = from.Scores.ToArray(),
            Mood = from.Mood,
        };

        private static Sample Copy(Sampled from)
        {
            object input = default(Sample);
            foreach (var field in typeof(Sample).GetFields())
                field.SetValue(input, typeof(Sampled).GetField(field.Name).GetValue(from));
            return (Sample)input;
        }

        private static string Look() =>
            $"{{\"state\":{(int)client.State},\"reason\":\"{client.Reason}\",\"avatar\":\"{client.AvatarId}\",\"tick\":{client.Tick}," +
            $"\"tick_seconds\":{Json(client.TickSeconds)},\"draw_tick\":{Json(client.DrawTick)},\"server_tick\":{Json(client.ServerTick)}," +
            $"\"latency_ms\":{Json(client.LatencySeconds * 1000)},\"corrections\":{client.Corrections},\"redirect\":{Hex(client.Redirect)}}}";

        private static string TakeEvents()
        {
            string all = Listed(Events);
            Events.Clear();
            return all;
        }

        private static string Reply()
        {
            var payload = new byte[1200];
            return Hex(new ReadOnlySpan<byte>(payload, 0, client.Reply(payload)));
        }

        private static double Number(string text) => double.Parse(text, Plain);

        private static string Listed(IEnumerable<string> items) => $"[{string.Join(",", items)}]";

        private static string Braced(IEnumerable<string> members) => $"{{{string.Join(",", members)}}}";

        private static string Hex(ReadOnlySpan<byte> bytes) => $"\"{string.Concat(bytes.ToArray().Select(each => $"{each:x2}"))}\"";

        private static string Json(bool flag) => flag ? "true" : "false";

        private static string Json(double number) => number.ToString("G17", Plain);

        private static string Json(Vec3 point) => $"[{Json(point.X)},{Json(point.Y)},{Json(point.Z)}]";

        private static string Json(EntityPose pose) => Json(pose.Position).Replace("]", $",{Json(pose.Facing)}]");

        private static string Json(float x, float y, float z, float w) => $"{{\"x\":{Json(x)},\"y\":{Json(y)},\"z\":{Json(z)},\"w\":{Json(w)}}}";

        private static string Json(MapBox box) =>
            $"{{\"material\":\"{box.Material}\",\"blocks\":{(box.BlocksMovement ? 1 : 0) + (box.BlocksRays ? 2 : 0)},\"min\":{Json(box.Min)},\"max\":{Json(box.Max)}}}";

        private static string Json(Entity entity) =>
            $"\"{entity.Id}\":{{\"type\":\"{entity.Type}\",\"parent\":\"{entity.Parent}\",\"teleports\":{entity.Teleports},\"fields\":{Json(entity.Fields)}}}";

        private static string Json(Value value)
        {
            var places = Enumerable.Range(0, value.Count);
            return value.Class switch
            {
                "bool" => Json(value.Bool),
                "number" => Json(value.Number),
                "entity" or "int64" => $"\"{value.Id}\"",
                "text" or "enum" => $"\"{value.Text}\"",
                "bytes" => Hex(value.Bytes),
                "vector" => Json(value.Vector.X, value.Vector.Y, value.Vector.Z, 0),
                "quaternion" => Json(value.Quaternion.X, value.Quaternion.Y, value.Quaternion.Z, value.Quaternion.W),
                "list" => Listed(places.Select(at => Json(value[at]))),
                "map" => Listed(places.Select(at => $"{{\"key\":{Json(value.Key(at))},\"value\":{Json(value[at])}}}")),
                _ => Braced(places.Select(at => $"\"{value[at].Name}\":{Json(value[at])}")),
            };
        }
    }
}
