using System;
using System.IO;
using System.Numerics;
using static Planecast.Tests.Program;

namespace Planecast.Tests
{
    internal static class BadInputTests
    {
        private static readonly Vector3[] Three = { Vector3.UnitX, Vector3.UnitY, Vector3.UnitZ };
        private static readonly Ray[] Two = { Above(0, 0), Above(5, 0) };

        public static void TheLibrarysRefusalsAreExceptions()
        {
            using Scene scene = Yard();
            Throws<IOException>("missing.obj", () => Scene.Load("missing.obj"));
            Invalid("backend", () => _ = new Scene((Backend)7));
            Invalid("shape 9", () => scene.Remove(9));
            Invalid("shape 9", () => scene.Raycast(Two[0], ignore: 9));
            Invalid("shape -1 is not in this scene", () => scene.GetName(-1));
            Invalid("maxDistance", () => scene.Raycast(Two[0], float.NaN));
            Invalid("radius", () => scene.OverlapSphere(Down, float.NaN));
            Invalid("triangles", () => scene.AddMesh(Three, stackalloc[] { 0, 1, -1 }));
            Invalid("Placement.At", () => scene.Move(Ball, default(Placement)));
            Invalid("Placement.At", () => scene.AddBox(Vector3.One, new() { Placement = default }));
            Invalid("Quaternion.Identity", () => scene.Move(Ball, new Placement(default, default(Quaternion))));
            Invalid("shape -1", () => scene.Move(-1, Down));
            Invalid("radius", () => scene.SphereCast(Two[0], -1));
            Invalid("shape 9", () => scene.SphereCast(Two[0], 1, ignore: 9));
            Invalid("size", () => scene.AddTerrain(new float[2, 2], default));
            Invalid("heightfield", () => scene.AddTerrain(new float[1, 2], Vector3.One));
            Invalid("use Vectors.Doubles", () => Vectors.Floats(new Vector3d[1]));
            Invalid("use Vectors.Floats", () => Vectors.Doubles(Two));
            Invalid("line 1", () => scene.Edit("{"));
            Invalid("give points", () => scene.Inside(Two, new bool[2]));
            Invalid("viewport", () => scene.Nearest(Batch.Pixels(Camera.Perspective(-1, 2, default, Quaternion.Identity)), default));
            Invalid("camera", () => scene.Nearest(Batch.Pixels(default), default));
            Invalid("3 rays but 2", () => scene.Any(Batch.Rays(Three, Vectors.Floats(Two)), new bool[3]));
            Check(scene.ShapeCount == 3);
        }

        public static void NoSpanIsReadOrWrittenPastItsEnd()
        {
            using Scene scene = Yard();
            using Fan fan = new(Three);
            Invalid("2 rows, but the span of results", () => scene.Nearest(Two, new Hit[1]));
            Invalid("2 rows, but Columns.Normals", () => scene.Nearest(Two, new Hit[2], columns: new() { Normals = new Vector3[1] }));
            Invalid("Columns.Points", () => scene.All(Two, new Hit[9], new int[3], columns: new() { Points = new Vector3d[1] }));
            Invalid("not a fan", () => scene.Sums(Two, new Sum[2]));
            Invalid("offsets", () => scene.All(Two, new Hit[9], new int[2]));
            Invalid("filters", () => Batch.Points(Three).WithFilters(new RayFilter[2]));
            Invalid("filters", () => Batch.Fan(Three, fan).WithFilters(new RayFilter[9]));
            Invalid("normals", () => Batch.Fan(Three, fan, new Vector3[2]));
            Invalid("rotations", () => Batch.Fan(Three, fan, rotations: new Quaternion[2]));
            Invalid("weights", () => _ = new Fan(Three, new float[2]));
            Invalid("placements", () => scene.Move(new int[2], new Placement[1]));
            Invalid("matrices", () => scene.Move(new int[2], new double[16]));
            Invalid("matrix", () => scene.AddSphere(1, new() { Matrix = new double[12] }));
            Invalid("three for each", () => scene.AddMesh(Three, new int[4]));
            Invalid("24 bytes", () => Vectors.Doubles<Vector3>(Three));
            Invalid("12 bytes", () => Vectors.Floats(Two, 13));
            Invalid("view", () => Camera.FromMatrices(1, 1, new double[9], new float[16], Depth.Standard));
            Invalid("room for 1", () => scene.RaycastBatch(new RaycastCommand[2], new RaycastHit[1]));
            Invalid("negative", () => Batch.Grid(Three, 1, -1, 1));
        }

        public static void ResultsMayLieBesideTheBatchButNotOnIt()
        {
            using Scene scene = Yard();
            Vector3d[] places = { new(0, 9, 0), new(5, 9, 0), default, default };
            (Vector3[] down, Hit[] hits) = (new[] { Down, Down }, new Hit[2]);
            void Bounce(int first) =>
                scene.Nearest(Batch.Rays(places.AsSpan(0, 2), down), hits, columns: new() { Spawns = places.AsSpan(first, 2) });
            Invalid("overlaps", () => Bounce(0));
            Invalid("overlaps", () => Bounce(1));
            Invalid("overlaps", () => scene.Nearest(Batch.Rays(places.AsSpan(0, 2), down), hits, columns: new() { Normals = down }));
            Invalid("overlaps", () => scene.Nearest(Two, hits, columns: new() { Points = places, Spawns = places }));
            Bounce(2);
            Near(places[3].Y, 2.5);
        }

        public static void NullsAndDisposedHandles()
        {
            Scene scene = Yard();
            Fan fan = new(Three);
            Throws<ArgumentNullException>("path", () => Scene.Load(null!));
            Throws<ArgumentNullException>("rays", () => scene.Any((Ray[])null!, default));
            Throws<ArgumentNullException>("directions", () => Batch.Fan(Three, null!));
            Invalid("zero character", () => Scene.Load("room.obj\0.txt"));
            fan.Dispose();
            Throws<ObjectDisposedException>("'Fan'", () => scene.Any(Batch.Fan(Three, fan), new bool[9]));
            scene.Dispose();
            scene.Dispose();
            Throws<ObjectDisposedException>("'Scene'", () => scene.Raycast(Two[0]));
        }

        private static void Invalid(string words, Action action) => Throws<ArgumentException>(words, action);
    }
}
