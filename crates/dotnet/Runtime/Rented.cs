using System;
using System.Buffers;

namespace Planecast
{
    /// <summary>Room for one call, which leaves no garbage.</summary>
    internal readonly ref struct Rented<T>
    {
        public readonly Span<T> Span;
        private readonly T[] array;

        public Rented(int length)
        {
            array = ArrayPool<T>.Shared.Rent(length);
            Span = array.AsSpan(0, length);
        }

        public void Dispose() => ArrayPool<T>.Shared.Return(array);
    }
}
