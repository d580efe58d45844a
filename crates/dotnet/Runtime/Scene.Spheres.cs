using System;
using System.Numerics;

namespace Planecast
{
    // Unity's sphere casts. The library's own hits what a sphere starts in, and passes through only one shape.
    public sealed unsafe partial class Scene
    {
        // With a radius of 0 it would be a ray, which hits the collider that it starts in on its way out.
        private const float LeastRadius = 1e-20f;

        /// <summary>A sphere's first hit. As in Unity, it passes through the shapes that it overlaps at its start.</summary>
        public bool SphereCast(
            Ray ray, float radius, out RaycastHit hit, float maxDistance = Endless, int layerMask = AllLayers, int ignore = NoShape)
        {
            Sweep sweep = new(this, ray, ForSpheres(radius, maxDistance, layerMask), ignore);
            try
            {
                do
                {
                    hit = sweep.Next();
                }
                while (StartsIn(hit, ray, radius));
                return hit.IsHit;
            }
            finally
            {
                sweep.Dispose();
            }
        }

        /// <inheritdoc cref="SphereCast(Ray, float, out RaycastHit, float, int, int)"/>
        public bool SphereCast(
            Vector3 origin, float radius, Vector3 direction, out RaycastHit hit, float maxDistance = Endless,
            int layerMask = AllLayers, int ignore = NoShape) =>
            SphereCast(new Ray(origin, direction), radius, out hit, maxDistance, layerMask, ignore);

        /// <summary>Whether there is such a hit.</summary>
        public bool SphereCast(Ray ray, float radius, float maxDistance = Endless, int layerMask = AllLayers, int ignore = NoShape) =>
            SphereCast(ray, radius, out _, maxDistance, layerMask, ignore);

        /// <summary>A sphere's first hit on each shape, nearest first. Those that it overlaps at its start are hit at 0.</summary>
        public RaycastHit[] SphereCastAll(
            Ray ray, float radius, float maxDistance = Endless, int layerMask = AllLayers, int ignore = NoShape)
        {
            for (int room = 128; ; room *= 8)
            {
                using Rented<RaycastHit> hits = new(room);
                int count = SphereCastNonAlloc(ray, radius, hits.Span, maxDistance, layerMask, ignore);
                if (count < room)
                {
                    return hits.Span[..count].ToArray();
                }
            }
        }

        /// <inheritdoc cref="SphereCastAll(Ray, float, float, int, int)"/>
        public RaycastHit[] SphereCastAll(
            Vector3 origin, float radius, Vector3 direction, float maxDistance = Endless, int layerMask = AllLayers,
            int ignore = NoShape) =>
            SphereCastAll(new Ray(origin, direction), radius, maxDistance, layerMask, ignore);

        /// <summary>Writes the nearest of those hits that fit, and returns their number.</summary>
        public int SphereCastNonAlloc(
            Ray ray, float radius, Span<RaycastHit> results, float maxDistance = Endless, int layerMask = AllLayers,
            int ignore = NoShape)
        {
            Sweep sweep = new(this, ray, ForSpheres(radius, maxDistance, layerMask), ignore);
            try
            {
                int count = 0;
                while (count < results.Length && sweep.Next() is { IsHit: true } hit)
                {
                    results[count++] = hit;
                }
                return count;
            }
            finally
            {
                sweep.Dispose();
            }
        }

        /// <inheritdoc cref="SphereCastNonAlloc(Ray, float, Span{RaycastHit}, float, int, int)"/>
        public int SphereCastNonAlloc(
            Vector3 origin, float radius, Vector3 direction, Span<RaycastHit> results, float maxDistance = Endless,
            int layerMask = AllLayers, int ignore = NoShape) =>
            SphereCastNonAlloc(new Ray(origin, direction), radius, results, maxDistance, layerMask, ignore);

        /// <summary>
        /// As <see cref="RaycastBatch"/>, with a sphere along each command's ray. One that starts in another shape than
        /// the one that it ignores is cast again, on the calling thread.
        /// </summary>
        public void SphereCastBatch(ReadOnlySpan<RaycastCommand> commands, float radius, Span<RaycastHit> results)
        {
            CastCommands(commands, results, ForSpheres(radius, Endless, AllLayers));
            for (int i = 0; i < commands.Length; i++)
            {
                (Ray ray, RayFilter filter) = (commands[i].Ray, commands[i].Filter);
                if (StartsIn(results[i], ray, radius))
                {
                    SphereCast(ray, radius, out results[i], filter.MaxDistance, filter.LayerMask, filter.Ignore);
                }
            }
        }

        private static QueryOptions ForSpheres(float radius, float maxDistance, int layerMask)
        {
            QueryOptions options = Within(maxDistance, layerMask);
            options.Radius = radius == 0 ? LeastRadius : radius;
            return options;
        }

        // One that only rests on a surface, as after a move by its last hit's distance, must not fall through it.
        private bool StartsIn(in RaycastHit hit, in Ray ray, float radius)
        {
            if (!hit.IsHit || hit.Distance > 0)
            {
                return false;
            }
            float rounding = 2.5e-7f * (radius + ray.Origin.Length());
            return Vector3.Distance(hit.Point, ray.Origin) < radius - rounding || (!hit.IsFront && IsSolid(hit.Shape));
        }

        private bool IsSolid(int shape)
        {
            // One that another thread has just removed is passed through too.
            Vector3d sizes;
            return Native.pc_scene_sizes(Handle, shape, &sizes) != Status.Ok || !double.IsNaN(sizes.X);
        }

        /// <summary>Casts one sphere again and again, each time through all that it has hit.</summary>
        private struct Sweep
        {
            private readonly Scene scene;
            private readonly Ray ray;
            private readonly QueryOptions options;
            private int ignore, last;
            // A version of the scene to hide shapes in, once there is more than one to pass through. A handle would be garbage.
            private IntPtr copy;

            public Sweep(Scene scene, Ray ray, QueryOptions options, int ignore) =>
                (this.scene, this.ray, this.options, this.ignore, last, copy) = (scene, ray, options, ignore, NoShape, IntPtr.Zero);

            public RaycastHit Next()
            {
                if (last != NoShape && ignore != NoShape && copy == IntPtr.Zero)
                {
                    Native.Check(Native.pc_scene_clone(scene.Handle, out copy));
                }
                if (copy != IntPtr.Zero)
                {
                    // It fails only if another thread has just removed that shape.
                    _ = Native.pc_scene_set_layers(copy, last, 0);
                }
                else if (last != NoShape)
                {
                    ignore = last;
                }
                Status status = scene.First(copy, ray, options, ignore, out RaycastHit hit);
                if (status == Status.Invalid && last != NoShape)
                {
                    // The shape to ignore has been removed since the last cast.
                    ignore = NoShape;
                    status = scene.First(copy, ray, options, ignore, out hit);
                }
                Native.Check(status);
                last = hit.Shape;
                return hit;
            }

            public readonly void Dispose()
            {
                if (copy != IntPtr.Zero)
                {
                    Native.pc_scene_free(copy);
                }
            }
        }
    }
}
