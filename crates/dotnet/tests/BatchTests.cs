using System;
using System.Numerics;
using static Planecast.Tests.Program;

namespace Planecast.Tests
{
    internal static class BatchTests
    {
        private static readonly Quaternion LookingDown = Quaternion.CreateFromAxisAngle(Vector3.UnitX, MathF.PI / 2);

        public static void RaysOnTheCpu() => Rays(Backend.Cpu);

        public static void RaysOnAGpu() => Rays(Backend.Gpu);

        public static void EachOptionHasItsEffect()
        {
            using Scene scene = Yard();
            (Ray[] rays, Hit[] hits, int[] counts, int[] offsets) = (new[] { Above(5, 0.3f) }, new Hit[4], new int[1], new int[2]);
            int Count(QueryOptions options)
            {
                scene.Count(rays, counts, options);
                return counts[0];
            }
            Check(Count(default) == 3 && Count(new() { CullBack = true }) == 2 && Count(new() { PerShape = true }) == 2);
            Check(Count(new() { MinDistance = 9.9f }) == 1 && Count(new() { MaxDistance = 0 }) == 0 && Count(new() { LayerMask = 0 }) == 0);
            Check(scene.All(rays, hits, offsets, new() { MaxHits = 1, SortByDrawOrder = true }) == 1 && hits[0].Shape == Floor);
            rays[0] = new Ray(new Vector3(-4, 0, 1), Down);
            Check(Count(default) == 0 && Count(new() { Touching = true }) == 1);
        }

        public static void PointsAndGrids()
        {
            using Scene scene = Yard();
            Vector3[] points = { new(0, 3.25f, 0), new(-5, 2, 5) }, corners = { new(-1, 0, -1), new(1, 6, 1) };
            (bool[] inside, Hit[] hits, float[] distances, int[] offsets) = (new bool[2], new Hit[4], new float[3], new int[3]);
            Vector3d[] closest = new Vector3d[2];
            scene.Inside(Batch.Points(points), inside);
            scene.Closest(Batch.Points(points), hits, columns: new() { Points = closest });
            Check(inside[0] && !inside[1] && hits[1].Shape == Floor);
            Near(closest[0].Y, 4);
            Check(scene.Overlaps(Batch.Points(points), hits, offsets, new() { Radius = 3.5f }) == 3 && offsets[1] == 2);
            scene.Distance(Batch.Grid(corners, 1, 3, 1), distances, new() { IsSigned = true });
            Near(distances[1], -1);
        }

        public static void DoublesKeepTheirDigitsOnAMap()
        {
            using Scene scene = Yard();
            int post = scene.AddBox(new Vector3(0.1f), new() { Placement = Placement.At(431250.37, 12, 5412780.81) });
            Vector3d[] starts = { new(431250.4, 100, 5412780.85), new(431250.43, 100, 5412780.85) };
            (Hit[] hits, Vector3d[] points, Vector3d[] spawns) = (new Hit[2], new Vector3d[2], new Vector3d[2]);
            scene.Nearest(Batch.Rays(starts, new[] { 2 * Down }), hits, columns: new() { Points = points, Spawns = spawns });
            Check(hits[0].Shape == post && !hits[1].IsHit && double.IsNaN(points[1].X) && spawns[0].Y > points[0].Y);
            Near(points[0].Z, 5412780.85);
            Near(hits[0].Distance, 87.95);
        }

        public static void SegmentsWithStridesAndFilters()
        {
            using Scene scene = Yard();
            Ray[] eyes = { new(new Vector3(0, 9, 0), Down), new(new Vector3(0, 1.5f, 0), Down) };
            Vector3[] ends = { new(0, 1, 0), new(0, 8, 0) };
            bool[] blocked = new bool[4];
            scene.Any(Batch.SegmentGrid(Vectors.Floats<Ray>(eyes), ends), blocked);
            Check(blocked[0] && !blocked[1] && !blocked[2] && blocked[3]);
            RayFilter[] filters = { new(ignore: Ball), new(minDistance: -1) };
            scene.Any(Batch.Segments(Vectors.Floats<Ray>(eyes), ends).WithFilters(filters), blocked);
            Check(!blocked[0] && blocked[1]);
        }

        public static void Fans()
        {
            using Scene scene = Yard();
            using Fan fan = new(new Vector3[] { new(0, 5, 0), new(0, 4, 3) }, stackalloc[] { 2, 0.5f });
            Vector3[] starts = { new(5, 0.1f, 0), new(-8, 1, 0) }, normals = { Vector3.UnitY, Vector3.UnitY };
            Quaternion[] overturned = { new(1, 0, 0, 0), new(1, 0, 0, 0) };
            (Sum[] sums, float[] values) = (new Sum[2], new float[4]);
            scene.Sums(Batch.Fan(starts, fan), sums);
            Check(sums[0].Hits == 2 && sums[0].Weight == 2.5f && sums[1].Hits == 0);
            scene.Exposure(Batch.Fan(starts, fan, normals), values, new() { Cosine = true });
            Near(values[0], 1.2);
            Near(values[1], 2.4);
            scene.Ranges(Batch.Fan(starts, fan, rotations: overturned), values);
            Near(values[3], 1.25);
        }

        public static void Cameras()
        {
            using Scene scene = Yard();
            (Hit[] hits, float[] depths, Vector3[] point) = (new Hit[15], new float[15], new Vector3[] { new(3.75f, 1.5f, 0) });
            scene.Nearest(Batch.Pixels(Camera.Perspective(5, 3, new(0, 10, 0), LookingDown)), hits, columns: new() { Depths = depths });
            Near(hits[7].Distance, 5.7);
            Near(depths[0], 10);
            scene.Nearest(Batch.ScreenPoints(Camera.Orthographic(5, 3, new(0, 10, 0), LookingDown, 6), point), hits);
            Check(hits[0].Shape == Crate);

            double[] view = { 1, 0, 0, 0, 0, 0, 1, 0, 0, -1, 0, 0, 0, 0, -10, 1 };
            float[] projection = { 0.1f, 0, 0, 0, 0, 0.1f, 0, 0, 0, 0, -0.2f, 0, 0, 0, -1.2f, 1 };
            scene.Nearest(Batch.ScreenPoints(Camera.FromMatrices(5, 3, view, projection, Depth.OpenGl), point), hits);
            Near(hits[0].Distance, 6.5);
        }

        private static void Rays(Backend backend)
        {
            using Scene scene = Yard(backend);
            Ray[] rays = { Above(0, 0), Above(30, 0), Above(5, 0.3f) };
            (Hit[] hits, bool[] any, float[] ranges, int[] offsets) = (new Hit[4], new bool[3], new float[3], new int[4]);
            scene.Nearest(rays, hits, new() { Verify = true });
            Check(hits[0].Shape == Ball && hits[0].IsFront && !hits[1].IsHit && hits[2].Order == -7);
            scene.Any(rays, any);
            scene.Ranges(rays, ranges);
            Check(any[0] && !any[1] && float.IsPositiveInfinity(ranges[1]));
            Near(ranges[2], 7.5);
            Check(scene.All(rays, hits, offsets) == 6 && offsets[1] == 3 && offsets[2] == 3);
            Check(!hits[1].IsFront && hits[3].Shape == Crate);
            scene.Nearest(Array.Empty<Ray>(), default);
        }
    }
}
