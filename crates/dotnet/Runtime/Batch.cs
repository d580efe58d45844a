using System;
using System.Numerics;

namespace Planecast
{
    /// <summary>Rays or points to ask about. An array or a span of <see cref="Ray"/> converts to it.</summary>
    public ref struct Batch
    {
        internal Native.Source Source;
        internal Vectors Starts, Towards;
        internal (int X, int Y, int Z) Cells;
        internal Camera Camera;
        internal Fan? Directions;
        internal ReadOnlySpan<Vector3> Normals;
        internal ReadOnlySpan<Quaternion> Rotations;
        internal ReadOnlySpan<RayFilter> Filters;

        /// <summary>The number of rays or points.</summary>
        public long Count { readonly get; private set; }

        /// <summary>Casts the rays where they lie.</summary>
        public static implicit operator Batch(ReadOnlySpan<Ray> rays) => Of(Native.Source.PackedRays, Vectors.Floats(rays));

        /// <summary>Casts the rays where they lie.</summary>
        public static implicit operator Batch(Span<Ray> rays) => (ReadOnlySpan<Ray>)rays;

        /// <summary>Casts the rays where they lie.</summary>
        public static implicit operator Batch(Ray[] rays) =>
            new ReadOnlySpan<Ray>(rays ?? throw new ArgumentNullException(nameof(rays)));

        /// <summary>Rays, whose directions are normalised. Either list may have one row for all.</summary>
        public static Batch Rays(Vectors origins, Vectors directions) => Paired(Native.Source.UnitRays, origins, directions);

        /// <summary>The same with the directions as they are, so that a distance counts their lengths.</summary>
        public static Batch RawRays(Vectors origins, Vectors directions) => Paired(Native.Source.Rays, origins, directions);

        /// <summary>Lines of sight. Either list may have one row for all.</summary>
        public static Batch Segments(Vectors starts, Vectors ends) => Paired(Native.Source.Segments, starts, ends);

        /// <summary>From each start to every end.</summary>
        public static Batch SegmentGrid(Vectors starts, Vectors ends)
        {
            Batch it = Paired(Native.Source.SegmentGrid, starts, ends);
            it.Count = (long)starts.Count * ends.Count;
            return it;
        }

        /// <summary>Points, for the queries about those.</summary>
        public static Batch Points(Vectors points) => Of(Native.Source.Points, points);

        /// <summary>The centres of a grid's cells, z fastest, between its least and its greatest corner.</summary>
        public static Batch Grid(Vectors corners, int x, int y, int z)
        {
            if (x < 0 || y < 0 || z < 0)
            {
                throw new ArgumentException($"The grid has {x} × {y} × {z} cells; give no negative number.");
            }
            Batch it = Of(Native.Source.Grid, corners);
            (it.Cells, it.Count) = ((x, y, z), checked((long)x * y * z));
            return it;
        }

        /// <summary>From each start along every direction.</summary>
        /// <param name="starts">Where the rays start.</param>
        /// <param name="directions">Where they head.</param>
        /// <param name="normals">None, or for each start where to turn +z to, or the way that an exposure faces.</param>
        /// <param name="rotations">None, or in place of normals a rotation for each start.</param>
        public static Batch Fan(
            Vectors starts, Fan directions, ReadOnlySpan<Vector3> normals = default,
            ReadOnlySpan<Quaternion> rotations = default)
        {
            Native.CheckLength(normals.Length, normals.IsEmpty ? 0 : starts.Count, nameof(normals));
            Native.CheckLength(rotations.Length, rotations.IsEmpty ? 0 : starts.Count, nameof(rotations));
            Batch it = Of(Native.Source.Fan, starts);
            it.Directions = directions ?? throw new ArgumentNullException(nameof(directions));
            it.Count *= directions.Count;
            it.Normals = normals;
            it.Rotations = rotations;
            return it;
        }

        /// <summary>Through every pixel: top row first, and left to right.</summary>
        public static Batch Pixels(Camera camera) =>
            new() { Source = Native.Source.Pixels, Camera = camera, Count = camera.Pixels };

        /// <summary>Through the x and y of each point on the screen, as with Unity's <c>ScreenPointToRay</c>.</summary>
        public static Batch ScreenPoints(Camera camera, Vectors points) =>
            new() { Source = Native.Source.ScreenPoints, Camera = camera, Starts = points, Count = points.Count };

        /// <summary>The same with a filter for each ray or point, or for each start of a fan.</summary>
        public readonly Batch WithFilters(ReadOnlySpan<RayFilter> filters)
        {
            Native.CheckLength(filters.Length, Directions is null ? Count : Starts.Count, nameof(filters));
            Batch it = this;
            it.Filters = filters;
            return it;
        }

        private static Batch Of(Native.Source source, Vectors starts) =>
            new() { Source = source, Starts = starts, Count = starts.Count };

        private static Batch Paired(Native.Source source, Vectors starts, Vectors towards) =>
            new() { Source = source, Starts = starts, Towards = towards, Count = starts.Count == 1 ? towards.Count : starts.Count };
    }
}
