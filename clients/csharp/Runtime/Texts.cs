#nullable enable
using System;
using System.Collections.Generic;
using System.Text;

namespace Throng
{
    /// <summary>Between strings and C's UTF-8. Short text that is read again allocates nothing.</summary>
    internal sealed unsafe class Texts
    {
        private const int MostBytesKept = 256;
        private const int MostKept = 16384;

        private readonly Dictionary<ulong, string> kept = new Dictionary<ulong, string>();
        private byte[] scratch = new byte[256];

        /// <summary>With its terminator.</summary>
        public static byte[] Encode(string? text) => Encoding.UTF8.GetBytes(text + "\0");

        public static string Decode(byte* text) => Encoding.UTF8.GetString(text, Length(text));

        /// <summary>Like <see cref="Encode"/>, but good only until the next call.</summary>
        public byte[] Borrow(string text)
        {
            int most = Encoding.UTF8.GetMaxByteCount(text.Length) + 1;
            if (scratch.Length < most)
                scratch = new byte[most];
            scratch[Encoding.UTF8.GetBytes(text, 0, text.Length, scratch, 0)] = 0;
            return scratch;
        }

        public string Read(byte* text)
        {
            int length = Length(text);
            if (length > MostBytesKept)
                return Decode(text);
            char* letters = stackalloc char[MostBytesKept];
            var decoded = new ReadOnlySpan<char>(letters, Encoding.UTF8.GetChars(text, length, letters, MostBytesKept));
            ulong hash = Hash(text, length);
            if (kept.TryGetValue(hash, out string? known) && decoded.SequenceEqual(known.AsSpan()))
                return known;
            if (kept.Count == MostKept)
                kept.Clear();
            return kept[hash] = decoded.ToString();
        }

        private static int Length(byte* text)
        {
            int length = 0;
            while (text[length] != 0)
                length++;
            return length;
        }

        // FNV-1a.
        private static ulong Hash(byte* text, int length)
        {
            ulong hash = 0xcbf29ce484222325;
            for (int index = 0; index < length; index++)
                hash = unchecked((hash ^ text[index]) * 0x100000001b3);
            return hash;
        }
    }
}
