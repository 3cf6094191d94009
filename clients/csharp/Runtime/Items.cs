#nullable enable
using System;
using System.Collections;
using System.Collections.Generic;

namespace Throng
{
    /// <summary>An entity's list or map, read where it lies. It lasts until the next update.</summary>
    public readonly struct Items<T> : IReadOnlyList<T>
    {
        private readonly Value whole;
        private readonly Func<Value, int, T> read;

        public Items(Value whole, Func<Value, int, T> read)
        {
            this.whole = whole;
            this.read = read;
        }

        public int Count => whole.Count;

        public T this[int index] => read(whole, index);

        public T[] ToArray()
        {
            var items = new T[Count];
            for (int index = 0; index < items.Length; index++)
                items[index] = this[index];
            return items;
        }

        public Enumerator GetEnumerator() => new Enumerator(this);

        IEnumerator<T> IEnumerable<T>.GetEnumerator() => GetEnumerator();

        IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();

        public struct Enumerator : IEnumerator<T>
        {
            private readonly Items<T> items;
            private int index;

            internal Enumerator(Items<T> items)
            {
                this.items = items;
                index = -1;
            }

            public readonly T Current => items[index];

            readonly object? IEnumerator.Current => Current;

            public bool MoveNext() => ++index < items.Count;

            public void Reset() => index = -1;

            public readonly void Dispose()
            {
            }
        }
    }
}
