using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Numerics;
using System.Text;
using System.Threading;
using System.Threading.Tasks;
using static Planecast.Tests.Program;

namespace Planecast.Tests
{
    internal static class SceneTests
    {
        public static void EachKindOfShapeIsHit()
        {
            using Scene scene = Yard();
            Quaternion level = Quaternion.CreateFromAxisAngle(Vector3.UnitX, MathF.PI / 2);
            scene.AddCapsule(1, 6, new() { Placement = Placement.At(20, 0, 0) });
            scene.AddRect(2, 2, new() { Placement = new Placement(new(30, 4, 0), level) });
            scene.AddPlane(new(0, 1, 0), 50);
            scene.AddInstance(Floor, new() { Matrix = new double[] { 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 60, 2, 0, 1 } });
            // Its heights run along -y, so its back is up.
            scene.AddHeightfield(new float[,] { { 0, 2, 4 }, { 0, 2, 4 } }, 2, 4, new() { Placement = new Placement(new(80, 0, -1), level), TwoSided = true });
            Near(Range(scene, 20), 7);
            Near(Range(scene, 30), 6);
            Near(Range(scene, 40), 60);
            Near(Range(scene, 61), 8);
            Near(Range(scene, 83), 13);
        }

        public static void EditsLeaveAClonesVersionAlone()
        {
            using Scene scene = Yard(), before = scene.Clone();
            scene.Move(Ball, new Placement(new(0, 3, 0), scale: new Vector3(2)));
            scene.Move(stackalloc[] { Crate }, stackalloc double[] { 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 5, 4, 0, 1 });
            Near(Range(scene, 0), 5);
            Near(Range(scene, 5), 5);
            scene.SetLayers(Ball, 0);
            scene.Remove(Crate);
            scene.SetVertices(Floor, new Vector3d[] { new(-10, 1, -10), new(-10, 1, 10), new(10, 1, 10), new(10, 1, -10) });
            Check(Range(scene, 0) == 9 && Range(scene, 5) == 9);
            Check(scene.Edit("{\"add\": [{\"type\": \"sphere\", \"radius\": 12}]}") == 3 && scene.GetBounds()?.Max.X == 12);
            Near(Range(before, 0), 6);
        }

        public static void NamesFilesAndWarnings()
        {
            using Scene yard = Yard(), empty = new();
            string name = new('é', 200), path = Path.Combine(Path.GetTempPath(), $"größe {Guid.NewGuid()}.obj");
            Check(yard.GetName(Ball) == "Kugel ö" && yard.GetName(yard.AddSphere(1, new() { Name = name })) == name);
            Check(empty.GetBounds() is null && empty.ShapeCount == 0);

            byte[] obj = Encoding.ASCII.GetBytes("v 0 0 0\nv 1 0 0\nv 0 1 0\no a\nf 1 2 3\no b\nf 1 3 2\nf 1 2\n");
            List<string> warnings = new();
            Library.Warning += warnings.Add;
            File.WriteAllBytes(path, obj);
            using Scene read = Scene.Read("two.obj", obj, splitObjects: true), loaded = Scene.Load(path);
            File.Delete(path);
            Library.Warning -= warnings.Add;
            Check(read.ShapeCount == 2 && read.GetName(1) == "b" && loaded.ShapeCount == 1);
            Check(warnings.Count == 2 && warnings[1].Contains("größe", StringComparison.Ordinal));
        }

        public static void CastsSeeWholeVersionsUntilTheSceneIsDisposed()
        {
            Scene scene = Yard();
            void Level(int y) => scene.Move(stackalloc[] { Ball, Crate }, stackalloc[] { Placement.At(0, y, 0), Placement.At(5, y, 0) });
            Level(2);
            Ray[] rays = Enumerable.Range(0, 2000).Select(i => Above(i % 2 * 5, 0)).ToArray();
            int casts = 0;
            void CastUntilDisposed()
            {
                for (float[] ranges = new float[rays.Length]; ; Interlocked.Increment(ref casts))
                {
                    scene.Ranges(rays, ranges);
                    Near(ranges.Min(), ranges.Max());
                }
            }
            Task[] tasks = Enumerable.Range(0, 2).Select(_ => Task.Run(() => Throws<ObjectDisposedException>("", CastUntilDisposed))).ToArray();
            for (int round = 0; Volatile.Read(ref casts) < 100 && !tasks.Any(it => it.IsCompleted); round++)
            {
                Level(2 + (round % 5));
            }
            Library.SetThreads(0);
            scene.Dispose();
            Task.WaitAll(tasks);
            Check(casts >= 100);
        }

        private static float Range(Scene scene, float x) => scene.Raycast(Above(x, 0), out RaycastHit hit) ? hit.Distance : -1;
    }
}
