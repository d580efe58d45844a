using System;
using System.Numerics;
using System.Text;

namespace Planecast
{
    // Every query, for any batch, into the caller's spans.
    public sealed unsafe partial class Scene
    {
        /// <summary>Each ray's first hit.</summary>
        public void Nearest(in Batch rays, Span<Hit> hits, in QueryOptions options = default, in Columns columns = default) =>
            Cast("nearest", rays, options.ToNative(), hits, columns);

        /// <summary>Whether each ray hits anything.</summary>
        public void Any(in Batch rays, Span<bool> hits, in QueryOptions options = default) =>
            Cast("any", rays, options.ToNative(), hits);

        /// <summary>The number of each ray's hits.</summary>
        public void Count(in Batch rays, Span<int> counts, in QueryOptions options = default) =>
            Cast("count", rays, options.ToNative(), counts);

        /// <summary>The distance of each ray's first hit, or infinity.</summary>
        public void Ranges(in Batch rays, Span<float> ranges, in QueryOptions options = default) =>
            Cast("range", rays, options.ToNative(), ranges);

        /// <summary>Every hit of each ray, nearest first.</summary>
        /// <param name="rays">What to cast.</param>
        /// <param name="hits">Gets as many as fit.</param>
        /// <param name="offsets">Has one place more than there are rays. Ray i has the hits from [i] to [i + 1].</param>
        /// <param name="options">Which hits count.</param>
        /// <param name="columns">Gets more about each hit.</param>
        /// <returns>The number of hits, even if that is more than fit.</returns>
        public int All(
            in Batch rays, Span<Hit> hits, Span<int> offsets, in QueryOptions options = default, in Columns columns = default) =>
            List("all", rays, options, hits, offsets, columns);

        /// <summary>Whether each point is inside something.</summary>
        public void Inside(in Batch points, Span<bool> inside, in QueryOptions options = default) =>
            Cast("inside", points, options.ToNative(), inside);

        /// <summary>The closest surface to each point.</summary>
        public void Closest(in Batch points, Span<Hit> hits, in QueryOptions options = default, in Columns columns = default) =>
            Cast("closest", points, options.ToNative(), hits, columns);

        /// <summary>Only its distance, or infinity.</summary>
        public void Distance(in Batch points, Span<float> distances, in QueryOptions options = default) =>
            Cast("distance", points, options.ToNative(), distances);

        /// <summary>The shapes within the options' radius of each point, listed as by <see cref="All"/>.</summary>
        public int Overlaps(
            in Batch points, Span<Hit> hits, Span<int> offsets, in QueryOptions options, in Columns columns = default) =>
            List("overlaps", points, options, hits, offsets, columns);

        /// <summary>For each start of a fan, how many of its rays hit anything, and their weight. Normals turn the fan.</summary>
        public void Sums(in Batch fan, Span<Sum> sums, in QueryOptions options = default)
        {
            Native.Options native = options.ToNative();
            native.Flags |= Native.Flags.Sum;
            Cast("any", fan, native, sums);
        }

        /// <summary>
        /// The light that reaches each start of a fan: weight × facing × transmitted, summed. Normals do not turn the fan.
        /// </summary>
        public void Exposure(in Batch fan, Span<float> light, in QueryOptions options = default) =>
            Cast("exposure", fan, options.ToNative(), light);

        private int List(
            string query, in Batch batch, in QueryOptions options, Span<Hit> hits, Span<int> offsets, in Columns columns)
        {
            Native.CheckLength(offsets.Length, batch.Count + 1, nameof(offsets));
            using Rented<nuint> wide = new(offsets.Length);
            int rows = Cast(query, batch, options.ToNative(), hits, columns, wide.Span);
            for (int i = 0; i < offsets.Length; i++)
            {
                offsets[i] = (int)wide.Span[i];
            }
            return rows;
        }

        private int Cast<T>(
            string query, in Batch batch, Native.Options options, Span<T> records, in Columns columns = default,
            Span<nuint> offsets = default) where T : unmanaged
        {
            byte* name = stackalloc byte[16];
            name[Encoding.ASCII.GetBytes(query, new Span<byte>(name, 15))] = 0;
            Camera camera = batch.Camera;
            FanHandle? fan = batch.Directions?.Handle;
            bool holdsFan = false;
            try
            {
                fan?.DangerousAddRef(ref holdsFan);
                fixed (byte* starts = batch.Starts.First, towards = batch.Towards.First)
                fixed (Vector3* facings = batch.Normals, normals = columns.Normals)
                fixed (Quaternion* rotations = batch.Rotations)
                fixed (RayFilter* filters = batch.Filters)
                fixed (T* first = records)
                fixed (nuint* places = offsets)
                fixed (Vector3d* points = columns.Points, spawns = columns.Spawns)
                fixed (float* depths = columns.Depths)
                {
                    ReadOnlySpan<Extent> extents = stackalloc[]
                    {
                        Extent.Of(first, records.Length),
                        Extent.Of(points, columns.Points.Length),
                        Extent.Of(spawns, columns.Spawns.Length),
                        Extent.Of(normals, columns.Normals.Length),
                        Extent.Of(depths, columns.Depths.Length),
                        batch.Starts.ExtentAt(starts),
                        batch.Towards.ExtentAt(towards),
                        Extent.Of(facings, batch.Normals.Length),
                        Extent.Of(rotations, batch.Rotations.Length),
                        Extent.Of(filters, batch.Filters.Length),
                    };
                    Extent.CheckApart(extents, written: 5);
                    Native.Batch input = new()
                    {
                        Size = sizeof(Native.Batch),
                        Source = batch.Source,
                        Starts = batch.Starts.At(starts),
                        Towards = batch.Towards.At(towards),
                        CellsX = (nuint)batch.Cells.X,
                        CellsY = (nuint)batch.Cells.Y,
                        CellsZ = (nuint)batch.Cells.Z,
                        Camera = &camera,
                        Fan = fan?.DangerousGetHandle() ?? IntPtr.Zero,
                        Normals = facings,
                        Rotations = rotations,
                        Filters = filters,
                    };
                    Native.Results output = new()
                    {
                        Size = sizeof(Native.Results),
                        Capacity = (nuint)columns.Room(records.Length),
                        Records = first,
                        Offsets = places,
                        Points = points,
                        Spawns = spawns,
                        Normals = normals,
                        Depths = depths,
                    };
                    Status status = Native.pc_cast(Handle, &options, name, &input, &output);
                    Native.Finish(status == Status.ShortBuffer ? Status.Ok : status, ref hasWarnedOfFloats);
                    if (places == null && output.Rows > (nuint)records.Length)
                    {
                        throw new ArgumentException(
                            $"The answer has {output.Rows} rows, but the span of results has room for {records.Length}; make it longer.");
                    }
                    columns.CheckRoom(Math.Min((int)output.Rows, records.Length));
                    return (int)output.Rows;
                }
            }
            finally
            {
                if (holdsFan)
                {
                    fan!.DangerousRelease();
                }
            }
        }
    }
}
