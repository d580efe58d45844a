using System;
using System.Linq;
using System.Numerics;
using System.Reflection;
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

        /// <inheritdoc cref="Floats{T}(ReadOnlySpan{T}, int)"/>
        public static Vectors Floats<T>(Span<T> rows, int offset = 0) where T : unmanaged => Floats((ReadOnlySpan<T>)rows, offset);

        /// <inheritdoc cref="Floats{T}(ReadOnlySpan{T}, int)"/>
        public static Vectors Floats<T>(T[] rows, int offset = 0) where T : unmanaged =>
            Floats(new ReadOnlySpan<T>(rows ?? throw new ArgumentNullException(nameof(rows))), offset);

        /// <summary>As <see cref="Floats{T}(ReadOnlySpan{T}, int)"/>, for three doubles.</summary>
        public static Vectors Doubles<T>(ReadOnlySpan<T> rows, int offset = 0) where T : unmanaged =>
            Of(rows, offset, true);

        /// <inheritdoc cref="Doubles{T}(ReadOnlySpan{T}, int)"/>
        public static Vectors Doubles<T>(Span<T> rows, int offset = 0) where T : unmanaged => Doubles((ReadOnlySpan<T>)rows, offset);

        /// <inheritdoc cref="Doubles{T}(ReadOnlySpan{T}, int)"/>
        public static Vectors Doubles<T>(T[] rows, int offset = 0) where T : unmanaged =>
            Doubles(new ReadOnlySpan<T>(rows ?? throw new ArgumentNullException(nameof(rows))), offset);

        /// <summary>Reads the vectors where they lie.</summary>
        public static implicit operator Vectors(ReadOnlySpan<Vector3> rows) => Floats(rows);

        /// <summary>Reads the vectors where they lie.</summary>
        public static implicit operator Vectors(Span<Vector3> rows) => Floats(rows);

        /// <summary>Reads the vectors where they lie.</summary>
        public static implicit operator Vectors(Vector3[] rows) => Floats(rows);

        /// <summary>Reads the vectors where they lie.</summary>
        public static implicit operator Vectors(ReadOnlySpan<Vector3d> rows) => Doubles(rows);

        /// <summary>Reads the vectors where they lie.</summary>
        public static implicit operator Vectors(Span<Vector3d> rows) => Doubles(rows);

        /// <summary>Reads the vectors where they lie.</summary>
        public static implicit operator Vectors(Vector3d[] rows) => Doubles(rows);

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
            if (Fields<T>.HaveFloats != Fields<T>.HaveDoubles && Fields<T>.HaveDoubles != isDouble)
            {
                string held = isDouble ? nameof(Floats) : nameof(Doubles);
                throw new ArgumentException($"A {typeof(T).Name} holds {held.ToLowerInvariant()}; use Vectors.{held}.", nameof(rows));
            }
            ReadOnlySpan<byte> first = rows.IsEmpty ? default : MemoryMarshal.AsBytes(rows[..1])[offset..];
            return new Vectors(first, rows.Length, sizeof(T), isDouble);
        }

        private static class Fields<T>
        {
            public static readonly bool HaveFloats = Holds(typeof(T), typeof(float)), HaveDoubles = Holds(typeof(T), typeof(double));

            private static bool Holds(Type type, Type number) => type.IsPrimitive || !type.IsValueType
                ? type == number
                : type.GetFields(BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic).Any(it => Holds(it.FieldType, number));
        }
    }
}
