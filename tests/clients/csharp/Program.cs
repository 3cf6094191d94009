using System.Globalization;

namespace Tests
{
    internal static class Program
    {
        private static void Main(string[] args)
        {
            CultureInfo.CurrentCulture = CultureInfo.InvariantCulture;
            if (args[0] == "commands")
                Commands.Run(args[1]);
            else if (args[0] == "mistakes")
                Mistakes.Run(args[1]);
            else if (args[0] == "visitor")
                Visiting.Run(args[1], args[2]);
            else
                Bench.Measure.Run(args[1], double.Parse(args[2], CultureInfo.InvariantCulture));
        }
    }
}
