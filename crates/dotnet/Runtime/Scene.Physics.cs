using System;
using System.Numerics;

namespace Planecast
{
    // The queries of Unity's Physics, by its names.
    public sealed unsafe partial class Scene
    {
        private const float Endless = float.PositiveInfinity;
        // It bounds the room that a batch rents, and is still enough to keep a GPU busy.
        private const int CommandsAtOnce = 1 << 18;

        // Lone rays that start nearer to zero need no warning.
        private float fineReach = 256;

        /// <summary>
        /// Whether the rays of the methods with Unity's names hit back faces. As in Unity they do not, so a ray
        /// that starts in a collider passes out of it.
        /// </summary>
        public bool QueriesHitBackfaces { get; set; }

        /// <summary>One ray's first hit, on the calling thread. It passes through the shape to ignore.</summary>
        public bool Raycast(
            Ray ray, out RaycastHit hit, float maxDistance = Endless, int layerMask = AllLayers, int ignore = NoShape)
        {
            Native.Check(First(IntPtr.Zero, ray, ForRays(maxDistance, layerMask), ignore, out hit));
            return hit.IsHit;
        }

        /// <inheritdoc cref="Raycast(Ray, out RaycastHit, float, int, int)"/>
        public bool Raycast(
            Vector3 origin, Vector3 direction, out RaycastHit hit, float maxDistance = Endless,
            int layerMask = AllLayers, int ignore = NoShape) =>
            Raycast(new Ray(origin, direction), out hit, maxDistance, layerMask, ignore);

        /// <summary>Whether one ray hits anything.</summary>
        public bool Raycast(Ray ray, float maxDistance = Endless, int layerMask = AllLayers, int ignore = NoShape)
        {
            Native.Options options = ForRays(maxDistance, layerMask).ToNative();
            Hit hit;
            WarnOfFloats(ray);
            Native.Check(Native.pc_raycast(Handle, &options, &ray, IdOrNone(ignore), &hit, null, null));
            return hit.IsHit;
        }

        /// <inheritdoc cref="Raycast(Ray, float, int, int)"/>
        public bool Raycast(
            Vector3 origin, Vector3 direction, float maxDistance = Endless, int layerMask = AllLayers, int ignore = NoShape) =>
            Raycast(new Ray(origin, direction), maxDistance, layerMask, ignore);

        /// <summary>The first hit between two points. The surfaces that they lie on are not in the way.</summary>
        public bool Linecast(Vector3 start, Vector3 end, out RaycastHit hit, int layerMask = AllLayers, int ignore = NoShape)
        {
            Hit found = default;
            Vector3d point = default;
            Vector3 normal = default;
            Batch line = Batch.Segments(new Span<Vector3>(&start, 1), new Span<Vector3>(&end, 1));
            RayFilter filter = new(ignore: IdOrNone(ignore));
            line = ignore == NoShape ? line : line.WithFilters(new Span<RayFilter>(&filter, 1));
            Columns columns = new() { Points = new(&point, 1), Normals = new(&normal, 1) };
            Nearest(line, new Span<Hit>(&found, 1), ForRays(Endless, layerMask), columns);
            hit = RaycastHit.Of(found, point, normal);
            return hit.IsHit;
        }

        /// <summary>Whether anything lies between two points.</summary>
        public bool Linecast(Vector3 start, Vector3 end, int layerMask = AllLayers, int ignore = NoShape) =>
            Linecast(start, end, out _, layerMask, ignore);

        /// <summary>One ray's first hit on each shape, nearest first.</summary>
        public RaycastHit[] RaycastAll(Ray ray, float maxDistance = Endless, int layerMask = AllLayers, int ignore = NoShape)
        {
            for (int room = 16; ; room *= 8)
            {
                using Rented<RaycastHit> hits = new(room);
                int count = RaycastNonAlloc(ray, hits.Span, maxDistance, layerMask, ignore);
                if (count < room)
                {
                    return hits.Span[..count].ToArray();
                }
            }
        }

        /// <inheritdoc cref="RaycastAll(Ray, float, int, int)"/>
        public RaycastHit[] RaycastAll(
            Vector3 origin, Vector3 direction, float maxDistance = Endless, int layerMask = AllLayers, int ignore = NoShape) =>
            RaycastAll(new Ray(origin, direction), maxDistance, layerMask, ignore);

        /// <summary>Writes the nearest of those hits that fit, and returns their number.</summary>
        public int RaycastNonAlloc(
            Ray ray, Span<RaycastHit> results, float maxDistance = Endless, int layerMask = AllLayers, int ignore = NoShape)
        {
            QueryOptions options = ForRays(maxDistance, layerMask);
            (options.PerShape, options.MaxHits) = (true, Math.Max(results.Length, 1));
            using Found found = new(results.Length);
            int* offsets = stackalloc int[2];
            RayFilter filter = new(ignore: IdOrNone(ignore));
            Batch one = new Span<Ray>(&ray, 1);
            one = ignore == NoShape ? one : one.WithFilters(new Span<RayFilter>(&filter, 1));
            int count = All(one, found.Hits, new Span<int>(offsets, 2), options, found.Columns);
            return found.CopyTo(results[..Math.Min(count, results.Length)]);
        }

        /// <inheritdoc cref="RaycastNonAlloc(Ray, Span{RaycastHit}, float, int, int)"/>
        public int RaycastNonAlloc(
            Vector3 origin, Vector3 direction, Span<RaycastHit> results, float maxDistance = Endless,
            int layerMask = AllLayers, int ignore = NoShape) =>
            RaycastNonAlloc(new Ray(origin, direction), results, maxDistance, layerMask, ignore);

        /// <summary>Whether a sphere touches any shape. A mesh is only its surface.</summary>
        public bool CheckSphere(Vector3 position, float radius, int layerMask = AllLayers) =>
            OverlapSphereNonAlloc(position, radius, stackalloc int[1], layerMask) > 0;

        /// <summary>The ids of the shapes that a sphere touches, nearest first. A mesh is only its surface.</summary>
        public int[] OverlapSphere(Vector3 position, float radius, int layerMask = AllLayers)
        {
            for (int room = 16; ; room *= 8)
            {
                using Rented<int> shapes = new(room);
                int count = OverlapSphereNonAlloc(position, radius, shapes.Span, layerMask);
                if (count < room)
                {
                    return shapes.Span[..count].ToArray();
                }
            }
        }

        /// <summary>Writes the nearest of those ids that fit, and returns their number.</summary>
        public int OverlapSphereNonAlloc(Vector3 position, float radius, Span<int> results, int layerMask = AllLayers)
        {
            QueryOptions options = new() { Radius = radius, LayerMask = layerMask, MaxHits = Math.Max(results.Length, 1) };
            using Rented<Hit> hits = new(results.Length);
            int* offsets = stackalloc int[2];
            Batch point = Batch.Points(new Span<Vector3>(&position, 1));
            int count = Math.Min(Overlaps(point, hits.Span, new Span<int>(offsets, 2), options), results.Length);
            for (int i = 0; i < count; i++)
            {
                results[i] = hits.Span[i].Shape;
            }
            return count;
        }

        /// <summary>Each command's first hit, on all cores or a GPU. It returns once they are done.</summary>
        public void RaycastBatch(ReadOnlySpan<RaycastCommand> commands, Span<RaycastHit> results) =>
            CastCommands(commands, results, ForRays(Endless, AllLayers));

        private void CastCommands(ReadOnlySpan<RaycastCommand> commands, Span<RaycastHit> results, in QueryOptions options)
        {
            if (results.Length < commands.Length)
            {
                throw new ArgumentException($"There is room for {results.Length} hits; make it {commands.Length}.", nameof(results));
            }
            // All the parts must see one version.
            using Scene? kept = commands.Length > CommandsAtOnce ? Snapshot() : null;
            while (!commands.IsEmpty)
            {
                int count = Math.Min(commands.Length, CommandsAtOnce);
                (kept ?? this).CastPart(commands[..count], results[..count], options);
                hasWarnedOfFloats |= kept is { hasWarnedOfFloats: true };
                commands = commands[count..];
                results = results[count..];
            }
        }

        private void CastPart(ReadOnlySpan<RaycastCommand> commands, Span<RaycastHit> results, in QueryOptions options)
        {
            using Rented<RayFilter> filters = new(commands.Length);
            using Found found = new(commands.Length);
            for (int i = 0; i < commands.Length; i++)
            {
                filters.Span[i] = commands[i].Filter;
            }
            Batch rays = Batch.RawRays(Vectors.Floats(commands), Vectors.Floats(commands, sizeof(Vector3)));
            Nearest(rays.WithFilters(filters.Span), found.Hits, options, found.Columns);
            found.CopyTo(results);
        }

        // A script's `distance - margin` may well be negative. That finds nothing, as a command's does.
        private static QueryOptions Within(float maxDistance, int layerMask) =>
            maxDistance < 0 ? new() { LayerMask = 0 } : new() { MaxDistance = maxDistance, LayerMask = layerMask };

        private QueryOptions ForRays(float maxDistance, int layerMask)
        {
            QueryOptions options = Within(maxDistance, layerMask);
            options.CullBack = !QueriesHitBackfaces;
            return options;
        }

        /// <summary>It casts at the copy, if there is one.</summary>
        private Status First(IntPtr copy, Ray ray, in QueryOptions options, int ignore, out RaycastHit hit)
        {
            Native.Options native = options.ToNative();
            Hit found = default;
            Vector3d point;
            Vector3 normal;
            WarnOfFloats(ray);
            Status status = copy == IntPtr.Zero
                ? Native.pc_raycast(Handle, &native, &ray, IdOrNone(ignore), &found, &point, &normal)
                : Native.pc_raycast(copy, &native, &ray, ignore, &found, &point, &normal);
            hit = RaycastHit.Of(found, point, normal);
            return status;
        }

        // The library judges only batches. So a lone ray that starts twice as far out as any before is cast as one too.
        private void WarnOfFloats(Ray ray)
        {
            float reach = Math.Max(Math.Abs(ray.Origin.X), Math.Max(Math.Abs(ray.Origin.Y), Math.Abs(ray.Origin.Z)));
            if (reach > fineReach && !hasWarnedOfFloats && float.IsFinite(reach))
            {
                fineReach = 2 * reach;
                bool isHit;
                Any(new Span<Ray>(&ray, 1), new Span<bool>(&isHit, 1), new QueryOptions { LayerMask = 0 });
            }
        }

        /// <summary>The columns that <see cref="RaycastHit"/>s are made from.</summary>
        private readonly ref struct Found
        {
            private readonly Rented<Hit> hits;
            private readonly Rented<Vector3d> points;
            private readonly Rented<Vector3> normals;

            public Found(int length)
            {
                hits = new(length);
                points = new(length);
                normals = new(length);
            }

            public Span<Hit> Hits => hits.Span;

            public Columns Columns => new() { Points = points.Span, Normals = normals.Span };

            public int CopyTo(Span<RaycastHit> results)
            {
                for (int i = 0; i < results.Length; i++)
                {
                    results[i] = RaycastHit.Of(hits.Span[i], points.Span[i], normals.Span[i]);
                }
                return results.Length;
            }

            public void Dispose()
            {
                hits.Dispose();
                points.Dispose();
                normals.Dispose();
            }
        }
    }
}
