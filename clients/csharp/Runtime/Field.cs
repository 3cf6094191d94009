#nullable enable
using System.Threading;

namespace Throng
{
    /// <summary>
    /// A field's path from its type, such as "hero.stats.level". Each client looks it up once, so keep it
    /// in a static. Using one that the server does not have throws.
    /// </summary>
    public sealed class Field
    {
        private static int count;

        public Field(string path) => Path = path;

        public string Path { get; }

        /// <summary>Its place in each client's table of handles.</summary>
        internal int Number { get; } = Interlocked.Increment(ref count);
    }
}
