using System;

namespace Planecast
{
    /// <summary>Directions to cast along from many starts. Keep it between casts, which then need not sort them again.</summary>
    public sealed class Fan : IDisposable
    {
        private readonly FanHandle handle;

        /// <summary>The directions are normalised. With no weights, each has 1.</summary>
        public unsafe Fan(Vectors directions, ReadOnlySpan<float> weights = default)
        {
            Library.CheckVersion();
            Count = directions.Count;
            Native.CheckLength(weights.Length, weights.IsEmpty ? 0 : Count, nameof(weights));
            fixed (byte* rows = directions.First)
            fixed (float* first = weights)
            {
                Native.Check(Native.pc_fan_new(directions.At(rows), first, out handle));
            }
        }

        /// <summary>The number of directions.</summary>
        public int Count { get; }

        internal FanHandle Handle => handle.IsClosed ? throw new ObjectDisposedException(nameof(Fan)) : handle;

        /// <summary>Frees it, once the casts that use it have ended.</summary>
        public void Dispose() => handle.Dispose();
    }
}
