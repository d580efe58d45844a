using System;
using System.Numerics;
using System.Runtime.InteropServices;

namespace Planecast
{
    /// <summary>
    /// Rows of three floats or doubles, which are read where they lie. An array or a span of
    /// <see cref="Vector3"/> or <see cref="Vector3d"/> converts to it.
    /// </summary>
    public readonly unsafe ref struct Vectors
    {
        // Only the first row, since all the bytes may be more than a span can count.
        private readonly ReadOnlySpan<byte> first;
        private readonly int stride;
        private readonly bool isDouble;

        private Vectors(ReadOnlySpan<byte> first, int count, int stride, bool isDouble)
        {
            this.first = first;
            (Count, this.stride, this.isDouble) = (count, stride, isDouble);
        }

        /// <summary>The number of rows.</summary>
        public int Count { get; }

        /// <summary>Three floats in each of some structs, such as Unity's vectors or a renderer's vertices.</summary>
        /// <param name="rows">The structs.</param>
        /// <param name="offset">The bytes before the first of the three.</param>
        public static Vectors Floats<T>(ReadOnlySpan<T> rows, int offset = 0) where T : unmanaged =>
            Of(rows, offset, false);

        /// <summary>As <see cref="Floats"/>, for three doubles.</summary>
        public static Vectors Doubles<T>(ReadOnlySpan<T> rows, int offset = 0) where T : unmanaged =>
            Of(rows, offset, true);

        /// <summary>Reads the vectors where they lie.</summary>
        public static implicit operator Vectors(ReadOnlySpan<Vector3> rows) => Floats(rows);

        /// <summary>Reads the vectors where they lie.</summary>
        public static implicit operator Vectors(Span<Vector3> rows) => Floats<Vector3>(rows);

        /// <summary>Reads the vectors where they lie.</summary>
        public static implicit operator Vectors(Vector3[] rows) =>
            Floats<Vector3>(rows ?? throw new ArgumentNullException(nameof(rows)));

        /// <summary>Reads the vectors where they lie.</summary>
        public static implicit operator Vectors(ReadOnlySpan<Vector3d> rows) => Doubles(rows);

        /// <summary>Reads the vectors where they lie.</summary>
        public static implicit operator Vectors(Span<Vector3d> rows) => Doubles<Vector3d>(rows);

        /// <summary>Reads the vectors where they lie.</summary>
        public static implicit operator Vectors(Vector3d[] rows) =>
            Doubles<Vector3d>(rows ?? throw new ArgumentNullException(nameof(rows)));

        internal ReadOnlySpan<byte> First => first;

        internal Extent ExtentAt(byte* pinned) =>
            new(pinned, Count == 0 ? 0 : ((Count - 1L) * stride) + (isDouble ? sizeof(Vector3d) : sizeof(Vector3)));

        internal Native.Vectors At(byte* pinned) =>
            new() { Data = pinned, Count = (nuint)Count, Stride = (nuint)stride, IsDouble = isDouble ? 1u : 0u };

        private static Vectors Of<T>(ReadOnlySpan<T> rows, int offset, bool isDouble) where T : unmanaged
        {
            int size = isDouble ? sizeof(Vector3d) : sizeof(Vector3);
            if (offset < 0 || offset > sizeof(T) - size)
            {
                throw new ArgumentOutOfRangeException(
                    nameof(offset), offset, $"A {typeof(T).Name} does not have {size} bytes from there on.");
            }
            ReadOnlySpan<byte> first = rows.IsEmpty ? default : MemoryMarshal.AsBytes(rows[..1])[offset..];
            return new Vectors(first, rows.Length, sizeof(T), isDouble);
        }
    }
}
