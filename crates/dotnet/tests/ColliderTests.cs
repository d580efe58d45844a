using System;
using System.Linq;
using System.Numerics;
using static Planecast.Tests.Program;

namespace Planecast.Tests
{
    internal static class ColliderTests
    {
        private static readonly Vector3 Centre = new(-5, 1, 2);

        public static void AGroundCheckPassesThroughWhatItStartsIn()
        {
            using Scene scene = Yard();
            int player = scene.AddCapsule(0.5f, 2, new() { Placement = Placement.At(Centre) });
            RaycastHit[] results = new RaycastHit[1];
            for (int others = 0; others < 3; others++)
            {
                foreach (float radius in new[] { 0, 0.4f, 0.6f })
                {
                    foreach (int ignore in new[] { Scene.NoShape, player, Crate })
                    {
                        Check(scene.SphereCast(Centre, radius, Down, out RaycastHit hit, 1.1f, ignore: ignore) && hit.Shape == Floor);
                        Near(hit.Distance, 1 - radius);
                        Near(hit.Normal.Y, 1);
                        scene.SphereCastBatch(new[] { new RaycastCommand(Centre, Down, 1.1f, ignore: ignore) }, radius, results);
                        Check(results[0].Shape == Floor && results[0].Distance == hit.Distance);
                        Check(!scene.SphereCast(Centre, radius, Down, out _, 0.3f, ignore: ignore));
                    }
                }
                scene.AddBox(Vector3.One, new() { Placement = Placement.At(Centre + new Vector3(0.3f, 0, 0)) });
            }
            RaycastHit[] all = scene.SphereCastAll(Centre, 0.4f, Down);
            Check(all.Length == 5 && all.Count(it => it.Distance == 0) == 4 && all[4].Shape == Floor);
            Check(scene.SphereCastAll(Centre, 0.4f, Down, ignore: player).Length == 4 && scene.OverlapSphere(Centre, 0.1f).Length == 4);
        }

        public static void ASphereThatRestsOnTheFloorHitsIt()
        {
            using Scene scene = Yard();
            Check(scene.SphereCast(new Vector3(-5, 0.4f, 2), 0.4f, Down, out RaycastHit hit) && hit.Shape == Floor);
            Check(!scene.SphereCast(new Vector3(-5, 0.39f, 2), 0.4f, Down, out _));
            using Scene flooded = scene.Clone();
            flooded.AddPlane(new(0, 1, 0), -1.1);
            Check(flooded.SphereCast(Centre, 0.4f, Down, out hit, ignore: Ball) && hit.Shape == Floor);
            Check(scene.SphereCast(new Vector3(-5, -0.4f, 2), 0.4f, -Down, out hit) && hit.Shape == Floor);
        }

        public static void AGroundCheckWorksAnywhere()
        {
            Random random = new(1);
            for (int round = 0; round < 300; round++)
            {
                using Scene scene = new(Backend.Cpu);
                float reach = MathF.Pow(10, round % 4), radius = round % 7 * 0.1f;
                Vector3 foot = reach * new Vector3((float)random.NextDouble(), (float)random.NextDouble(), (float)random.NextDouble());
                int floor = scene.AddBox(new(9, 2, 9), new() { Placement = Placement.At(foot + Down) });
                scene.AddCapsule(0.5f, 2, new() { Placement = Placement.At(foot - Down) });
                Check(scene.SphereCast(foot - Down, radius, Down, out RaycastHit hit, 1.1f) && hit.Shape == floor);
                Vector3 landed = foot - Down + (hit.Distance * Down);
                Check(radius == 0 || (scene.SphereCast(landed, radius, Down, out hit, 0.1f) && hit.Shape == floor));
            }
        }

        public static void RoundShapesTakeScaleAsUnitysDo()
        {
            using Scene scene = Yard();
            Vector3 place = new(30, 0, 0);
            int capsule = scene.AddCapsule(0.5f, 4, new() { Placement = new(place, scale: new(1, 2, 0.5f)) });
            Measure(scene, place, 0.5, 4);
            foreach (Vector3 scale in new Vector3[] { new(1, 0.5f, 1), new(1, 1, 1.00001f), new(1, 0, 1), new(-3, -2, 1), new(0, 1, 2), Vector3.One })
            {
                scene.Move(new[] { capsule, Ball }, new Placement[] { new(place, scale: scale), new(-place, scale: scale) });
                Vector3 size = Vector3.Abs(scale);
                float cross = Math.Max(size.X, size.Z), most = Math.Max(cross, size.Y);
                Measure(scene, place, 0.5 * cross, Math.Max(2 * size.Y, 0.5 * cross));
                Measure(scene, -place, most, most);
                Near(Vector3.Distance(Vector3.Abs(scene.GetPlacement(capsule).Scale), size), 0);
            }

            // It lies along x, and is sheared.
            scene.Move(stackalloc[] { capsule }, stackalloc double[] { 0.6, -0.8, 0, 0, 2, 0, 0, 0, 0, 0, 1, 0, 30, 0, 0, 1 });
            Measure(scene, place, 4, 0.5);
            using Scene clone = scene.Clone();
            clone.Move(capsule, Placement.At(place));
            Measure(clone, place, 0.5, 2);
            Throws<ArgumentException>("NaN", () => scene.Move(capsule, Placement.At(double.NaN, 0, 0)));
            Throws<ArgumentException>("shape 9", () => scene.Move(stackalloc[] { capsule, 9 }, new[] { Placement.At(place), Placement.At(place) }));
            Measure(scene, place, 4, 0.5);
        }

        public static void ACapsuleFromAnEditCrouchesToo()
        {
            using Scene scene = new();
            int capsule = scene.Edit("{\"add\": [{\"type\": \"capsule\", \"radius\": 0.5, \"height\": 4}]}");
            Placement crouched = new(default, scale: new(1, 0.5f, 1));
            scene.Move(capsule, crouched);
            scene.Move(capsule, Down);
            Measure(scene, Down, 0.5, 1);
            scene.Move(stackalloc[] { capsule, capsule }, stackalloc[] { Placement.At(0, 0, 0), crouched });
            Measure(scene, default, 0.5, 1);
            scene.Move(capsule, Placement.At(0, 0, 0));
            scene.Edit("{\"shapes\": [{\"id\": 0, \"height\": 8}]}");
            scene.Move(capsule, crouched);
            Measure(scene, default, 0.5, 2);
        }

        public static void APositionAloneKeepsTheRest()
        {
            using Scene scene = Yard();
            Quaternion turn = Quaternion.CreateFromYawPitchRoll(1, 2, 3);
            foreach (int shape in new[] { Floor, Ball, Crate, scene.AddRect(1, 1), scene.AddTerrain(new float[2, 2], Vector3.One) })
            {
                scene.Move(shape, new Placement(Centre, turn, new(2, 3, 4)));
                scene.Move(shape, new Vector3d(431250.37, 1, 2));
                Placement read = scene.GetPlacement(shape);
                Check(read.Position.X == 431250.37);
                Near(Vector3.Distance(read.Scale, new(2, 3, 4)), 0);
                Near(Math.Abs(Quaternion.Dot(read.Rotation, turn)), 1);
            }
            int mirrored = scene.Edit("{\"add\": [{\"type\": \"box\", \"size\": [1, 1, 1], \"scale\": [1, 2, -3]}]}");
            scene.Move(mirrored, Centre);
            double[] matrix = new double[16];
            scene.Move(mirrored, scene.GetPlacement(mirrored));
            scene.GetMatrix(mirrored, matrix);
            Near(Vector3.Distance((Vector3)new Vector3d(matrix[0], matrix[5], matrix[10]), new(1, 2, -3)), 0);
            scene.Move(Crate, new Placement(Centre, scale: Vector3.Zero));
            Check(scene.GetPlacement(Crate).Scale == Vector3.Zero);
        }

        public static void TerrainHasYUp()
        {
            using Scene scene = new();
            float[,] heights = { { 0, 0.1f, 0.2f }, { 0.4f, 0.5f, 0.6f } };
            int terrain = scene.AddTerrain(heights, new Vector3(20, 10, 40), new() { Placement = Placement.At(100, 1, 0) });
            void CheckAt(float x)
            {
                Check(scene.Raycast(Above(x + 15, 10), out RaycastHit hit) && hit.Normal.Y > 0.9);
                Near(hit.Point.Y, 1 + 1.5 + 1);
            }
            CheckAt(100);
            scene.Move(terrain, Placement.At(200, 1, 0));
            CheckAt(200);
            scene.AddInstance(terrain, new() { Placement = Placement.At(300, 1, 0) });
            CheckAt(300);
        }

        /// <summary>Checks how far a shape reaches along x and along y, and that it is round enough for spheres.</summary>
        private static void Measure(Scene scene, Vector3 centre, double x, double y)
        {
            Check(scene.SphereCast(centre + (9 * Vector3.UnitX), 1, -Vector3.UnitX, out RaycastHit side));
            Check(scene.Raycast(centre - (9 * Down), Down, out RaycastHit top) && scene.CheckSphere(centre, 0.1f));
            Near(8 - side.Distance, x);
            Near(9 - top.Distance, y);
        }
    }
}
