using System;

namespace Planecast
{
    /// <summary>The memory of a pinned span.</summary>
    internal readonly unsafe struct Extent
    {
        private readonly byte* start, end;

        public Extent(void* first, long bytes)
        {
            start = (byte*)first;
            end = start + bytes;
        }

        public static Extent Of<T>(T* first, int length) where T : unmanaged => new(first, (long)length * sizeof(T));

        /// <summary>The library reads its input again after it has begun to write. The written ones come first.</summary>
        public static void CheckApart(ReadOnlySpan<Extent> all, int written)
        {
            for (int i = 0; i < written; i++)
            {
                foreach (Extent other in all[(i + 1)..])
                {
                    if (all[i].start < other.end && other.start < all[i].end)
                    {
                        throw new ArgumentException("A span of results overlaps the batch or another one; give it its own memory.");
                    }
                }
            }
        }
    }
}
