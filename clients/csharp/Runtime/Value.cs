#nullable enable
using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;

namespace Throng
{
    /// <summary>
    /// An entity, event or input, or any part of one, where it lies in the client. It throws if it is kept
    /// past the next update or its event's handler, if a name is wrong, or if it is read as another class.
    /// </summary>
    public readonly unsafe struct Value
    {
        private readonly Client client;
        private readonly Native.Value native;
        private readonly uint generation;

        internal Value(Client client, Native.Value native)
        {
            this.client = client;
            this.native = native;
            generation = client.Generation;
        }

        /// <summary>Of its type, or of its field.</summary>
        public string Name => client.Texts.Read(Native.throng_value_name(Live));

        /// <summary>"bool", "number", "int64", "enum", "entity", "text", "bytes", "vector", "quaternion", "list", "map" or "struct".</summary>
        public string Class => client.Texts.Read(Native.throng_value_class(Live, null));

        /// <summary>Items of a list or map, fields of a struct, or bytes.</summary>
        public int Count => (int)Native.throng_value_count(Live, null);

        public bool Bool => Native.throng_value_number(As("bool"), null) != 0;

        /// <summary>Angles are from 0 up to 2 pi.</summary>
        public double Number => Native.throng_value_number(As("number"), null);

        /// <summary>An entity reference, or the bits of a 64-bit integer.</summary>
        public ulong Id => Native.throng_value_id(As("entity", "int64"), null);

        /// <summary>A string, or an enum's name.</summary>
        public string Text => client.Texts.Read(Native.throng_value_text(As("text", "enum"), null));

        /// <summary>The span is good for as long as this value is.</summary>
        public ReadOnlySpan<byte> Bytes => new ReadOnlySpan<byte>(Native.throng_value_bytes(As("bytes"), null), Count);

        public Vec3 Vector => Native.throng_value_vector(As("vector"), null);

        public Quat Quaternion
        {
            get
            {
                Vec3 axis = Native.throng_value_vector(As("quaternion"), null);
                byte* w = stackalloc byte[] { (byte)'w', 0 };
                return new Quat(axis.X, axis.Y, axis.Z, (float)Native.throng_value_number(Live, w));
            }
        }

        private Native.Value Live => client != null && generation == client.Generation
            ? native
            : throw new InvalidOperationException("this value is from an earlier update; copy what you need of it");

        /// <summary>A part by its path, such as "bag.3.count".</summary>
        public Value this[string path]
        {
            get
            {
                Native.Value whole = Live;
                fixed (byte* text = client.Texts.Borrow(path))
                    return Part(Native.throng_value_at(whole, text), path);
            }
        }

        public Value this[Field field] =>
            Part(Native.throng_client_read(client.Handle, Live, client.Resolve(field)), field.Path);

        /// <summary>An item of a list, the value of a map's entry, or a field of a struct.</summary>
        public Value this[int index] => Nth(Native.throng_value_item(Live, (uint)index), index);

        /// <summary>The key of a map's entry.</summary>
        public Value Key(int index) => Nth(Native.throng_value_key(Live, (uint)index), index);

        /// <summary>Each Set throws an <see cref="ArgumentException"/> if what it is given does not fit.</summary>
        public void Set(bool flag) => Set(flag ? 1.0 : 0.0);

        public void Set(double number) => Fitted(Native.throng_value_set_number(Live, null, number));

        public void SetId(ulong id) => Fitted(Native.throng_value_set_id(Live, null, id));

        public void Set(Vec3 vector) => Fitted(Native.throng_value_set_vector(Live, null, vector));

        public void Set(Quat turn)
        {
            Set(new Vec3(turn.X, turn.Y, turn.Z));
            byte* w = stackalloc byte[] { (byte)'w', 0 };
            Fitted(Native.throng_value_set_number(Live, w, turn.W));
        }

        /// <summary>A string, or an enum's name.</summary>
        public void Set(string? text)
        {
            Native.Value live = Live;
            fixed (byte* bytes = client.Texts.Borrow(text ?? ""))
                Fitted(Native.throng_value_set_text(live, null, bytes));
        }

        public void SetBytes(ReadOnlySpan<byte> bytes)
        {
            fixed (byte* first = &MemoryMarshal.GetReference(bytes))
                Fitted(Native.throng_value_set_bytes(Live, null, first, (uint)bytes.Length));
        }

        /// <summary>Set a list's or map's count before its items. An array keeps its length.</summary>
        public void SetCount(int count)
        {
            if (Native.throng_value_set_count(Live, null, (uint)count) == 0 && (uint)count > Count)
                Fitted(0);
        }

        private Native.Value As(string wanted, string? other = null)
        {
            byte* actual = Native.throng_value_class(Live, null);
            if (Spells(actual, wanted) || (other != null && Spells(actual, other)))
                return native;
            throw new InvalidOperationException($"{Name} is a {Class}, and not a {wanted}");
        }

        private static bool Spells(byte* text, string ascii)
        {
            foreach (char letter in ascii)
            {
                if (*text++ != letter)
                    return false;
            }
            return *text == 0;
        }

        private Value Part(Native.Value part, string path) => part.Field != IntPtr.Zero
            ? new Value(client, part)
            : throw new KeyNotFoundException($"{Name} has no field '{path}'");

        private Value Nth(Native.Value item, int index) => item.Field != IntPtr.Zero
            ? new Value(client, item)
            : throw new ArgumentOutOfRangeException(nameof(index), $"{Name} has no item {index}");

        private void Fitted(byte succeeded)
        {
            if (succeeded == 0)
                throw new ArgumentException($"the value does not fit {Name}, which is a {Class}");
        }
    }
}
