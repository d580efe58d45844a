using System;
using System.Collections.Generic;
using System.Linq;
using static System.FormattableString;

namespace Planecast
{
    // Where shapes are.
    public sealed unsafe partial class Scene
    {
        // Only for the shapes that have needed one. Moves hold its lock, and casts never do.
        private readonly Dictionary<int, Fit> fits = new();

        /// <summary>Where a shape is. A matrix that shears loses its shear, and a mirror comes back in the scale's x.</summary>
        public Placement GetPlacement(int shape)
        {
            Span<double> matrix = stackalloc double[16];
            GetMatrix(shape, matrix);
            return Placement.Of(matrix);
        }

        /// <summary>Writes where a shape is, as a <see cref="ShapeOptions.Matrix"/>.</summary>
        public void GetMatrix(int shape, Span<double> matrix)
        {
            Native.CheckLength(matrix.Length, 16, "numbers in the matrix");
            lock (fits)
            {
                fixed (double* first = matrix)
                {
                    Native.Check(Native.pc_scene_matrix(Handle, Id(shape), first));
                }
                fits.GetValueOrDefault(shape).Undo(matrix);
            }
        }

        /// <summary>Changes only a shape's position. It keeps its rotation and its scale.</summary>
        public void Move(int shape, Vector3d position)
        {
            double* matrix = stackalloc double[16];
            lock (fits)
            {
                Native.Check(Native.pc_scene_matrix(Handle, Id(shape), matrix));
                (matrix[12], matrix[13], matrix[14]) = (position.X, position.Y, position.Z);
                Native.Check(Native.pc_scene_move(Handle, &shape, 1, null, matrix));
            }
        }

        /// <summary>Replaces a shape's position, rotation and scale, even those that a file gave it.</summary>
        public void Move(int shape, Placement placement) => Move(new Span<int>(&shape, 1), new Span<Placement>(&placement, 1));

        /// <summary>Does so for many shapes as one edit.</summary>
        public void Move(ReadOnlySpan<int> shapes, ReadOnlySpan<Placement> placements)
        {
            Native.CheckLength(placements.Length, shapes.Length, nameof(placements));
            lock (fits)
            {
                bool needFits = false;
                for (int i = 0; i < shapes.Length; i++)
                {
                    placements[i].Check(nameof(placements));
                    needFits |= fits.ContainsKey(Id(shapes[i])) || (!placements[i].IsEven && IsRound(shapes[i], out _));
                }
                if (!needFits)
                {
                    fixed (int* ids = shapes)
                    fixed (Placement* first = placements)
                    {
                        Native.Check(Native.pc_scene_move(Handle, ids, (nuint)shapes.Length, first, null));
                    }
                    return;
                }
                using Rented<double> matrices = new(checked(16 * shapes.Length));
                for (int i = 0; i < shapes.Length; i++)
                {
                    placements[i].WriteMatrix(matrices.Span[(16 * i)..]);
                }
                FitAndMove(shapes, matrices.Span);
            }
        }

        /// <summary>The same with a <see cref="ShapeOptions.Matrix"/> for each.</summary>
        public void Move(ReadOnlySpan<int> shapes, ReadOnlySpan<double> matrices)
        {
            Native.CheckLength(matrices.Length, 16L * shapes.Length, nameof(matrices));
            using Rented<double> copy = new(matrices.Length);
            matrices.CopyTo(copy.Span);
            lock (fits)
            {
                FitAndMove(shapes, copy.Span);
            }
        }

        private void FitAndMove(ReadOnlySpan<int> shapes, Span<double> matrices)
        {
            using Rented<Fit?> next = new(shapes.Length);
            bool resizes = false;
            for (int i = 0; i < shapes.Length; i++)
            {
                Span<double> matrix = matrices.Slice(16 * i, 16);
                Fit old = fits.GetValueOrDefault(Id(shapes[i]));
                next.Span[i] = null;
                if (IsRound(shapes[i], out float height))
                {
                    Fit fit = old.Round(matrix, height);
                    resizes |= fit.IsCapsule && fit.Height != height;
                    next.Span[i] = fit;
                }
                else if (old.IsTerrain)
                {
                    old.Undo(matrix);
                }
            }
            // JSON has no NaN, and a plain move refuses it by its name.
            if (resizes && Array.TrueForAll(matrices.ToArray(), double.IsFinite))
            {
                Edit(ResizingEdit(shapes, matrices, next.Span));
            }
            else
            {
                fixed (int* ids = shapes)
                fixed (double* first = matrices)
                {
                    Native.Check(Native.pc_scene_move(Handle, ids, (nuint)shapes.Length, null, first));
                }
            }
            for (int i = 0; i < shapes.Length; i++)
            {
                if (next.Span[i] is Fit fit)
                {
                    fits[shapes[i]] = fit;
                }
            }
        }

        // Only such an edit changes a height and a placement at once.
        private static string ResizingEdit(ReadOnlySpan<int> shapes, ReadOnlySpan<double> matrices, ReadOnlySpan<Fit?> next)
        {
            string[] changes = new string[shapes.Length];
            for (int i = 0; i < changes.Length; i++)
            {
                string matrix = string.Join(",", matrices.Slice(16 * i, 16).ToArray().Select(it => Invariant($"{it:G17}")));
                string height = next[i] is { IsCapsule: true } fit ? Invariant($",\"height\":{fit.Height:G9}") : "";
                changes[i] = Invariant($"{{\"id\":{shapes[i]},\"matrix\":[{matrix}]{height}}}");
            }
            return $"{{\"shapes\":[{string.Join(",", changes)}]}}";
        }

        /// <summary>Whether it is a capsule, or a sphere, whose height is NaN.</summary>
        private bool IsRound(int shape, out float height)
        {
            Vector3d sizes;
            Native.Check(Native.pc_scene_sizes(Handle, shape, &sizes));
            height = (float)sizes.Y;
            return !double.IsNaN(sizes.X) && double.IsNaN(sizes.Z);
        }
    }
}
