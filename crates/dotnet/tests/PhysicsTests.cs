using System;
using System.Collections.Generic;
using System.Linq;
using System.Numerics;
using static Planecast.Tests.Program;

namespace Planecast.Tests
{
    internal static class PhysicsTests
    {
        public static void RaycastGivesUnitysHit()
        {
            using Scene scene = Yard();
            Check(scene.Raycast(new Vector3(0.6f, 10, 0), 5 * Down, out RaycastHit hit) && hit.Shape == Ball);
            Near(hit.Distance, 6.2);
            Near(hit.Point.Y, 3.8);
            Near(hit.Normal.X, 0.6);
            Check(scene.Raycast(Above(-4, 6), out hit) && hit.TriangleIndex == 0 && hit.Normal == Vector3.UnitY);
            Near(Vector3.Distance(hit.BarycentricCoordinate, new Vector3(0.2f, 0.5f, 0.3f)), 0);
            Check(!scene.Raycast(Above(0, 0), out hit, 5) && hit.Shape == Scene.NoShape);
            Check(!scene.Raycast(Above(0, 0), layerMask: 2) && scene.Raycast(Above(5, 0), layerMask: 2));
            Check(scene.Raycast(Above(0, 0), out hit, ignore: Ball) && hit.Shape == Floor);
            Check(!scene.Raycast(new Vector3(0, 10, 0), 1e-6f * Down));
        }

        public static void ANegativeDistanceFindsNothing()
        {
            using Scene scene = Yard();
            (Vector3 start, RaycastHit[] results) = (new Vector3(0, 4.5f, 0), new RaycastHit[1]);
            scene.RaycastBatch(new[] { new RaycastCommand(start, Down, -1) }, results);
            Check(!results[0].IsHit && !scene.Raycast(start, Down, -1) && !scene.Raycast(start, Down, out _, -1));
            Check(scene.RaycastAll(start, Down, -1).Length == 0 && !scene.SphereCast(start, 1, Down, out _, -1));
        }

        public static void ARayPassesOutOfTheColliderThatItStartsIn()
        {
            using Scene scene = Yard();
            Check(scene.Raycast(new Vector3(0, 3, 0), Down, out RaycastHit hit) && hit.Shape == Floor);
            scene.QueriesHitBackfaces = true;
            Check(scene.Raycast(new Vector3(0, 3, 0), Down, out hit) && hit.Shape == Ball);
            Check(scene.RaycastAll(Above(0, 0)).Length == 2);
        }

        public static void ListsHaveEachShapeOnceAndNearestFirst()
        {
            using Scene scene = Yard();
            int[] ids = Enumerable.Range(0, 40).Select(i => scene.AddSphere(0.4f, new() { Placement = Placement.At(20, -i, 0) })).ToArray();
            RaycastHit[] all = scene.RaycastAll(new Vector3(20, 10, 0), Down), two = new RaycastHit[2];
            Check(all.Select(it => it.Shape).SequenceEqual(ids));
            Near(all[39].Point.Y, -38.6);
            Check(scene.RaycastNonAlloc(Above(20, 0), two) == 2 && two[1].Shape == ids[1]);
            Check(scene.RaycastNonAlloc(Above(20, 0), default) == 0 && scene.RaycastAll(Above(99, 0)).Length == 0);
            Check(scene.OverlapSphere(new Vector3(20, 1, 0), 99, 1).Count(ids.Contains) == 40);
            Check(scene.OverlapSphere(new Vector3(0, 3, 0), 3.5f).SequenceEqual(new[] { Ball, Floor }));
            Span<int> one = stackalloc int[1];
            Check(scene.OverlapSphereNonAlloc(new Vector3(0, 3, 0), 9, one) == 1 && one[0] == Ball);
        }

        public static void LinesAndSpheres()
        {
            using Scene scene = Yard();
            Check(scene.Linecast(new Vector3(-5, 3, 0), new Vector3(3, 3, 0), out RaycastHit hit) && hit.Shape == Ball);
            Near(hit.Point.X, -1);
            Check(!scene.Linecast(new Vector3(-5, 3, 0), new Vector3(-2, 3, 0)));
            Check(!scene.Linecast(new Vector3(-5, 3, 0), new Vector3(-4, 0, 1)));
            Check(scene.SphereCast(new Vector3(0, 10, 0), 0.5f, Down, out hit));
            Near(hit.Distance, 5.5);
            Near(hit.Point.Y, 4);
        }

        public static void UnitysOtherOverloads()
        {
            using Scene scene = Yard();
            (Vector3 top, RaycastHit[] results) = (new Vector3(0, 10, 0), new RaycastHit[4]);
            Check(scene.RaycastNonAlloc(top, Down, results) == 2 && scene.RaycastAll(top, Down, ignore: Ball).Single().Shape == Floor);
            Check(scene.Linecast(top, Vector3.UnitY) && !scene.Linecast(top, Vector3.UnitY, ignore: Ball));
            Check(scene.SphereCast(Above(0, 0), 1, 6) && !scene.SphereCast(Above(0, 0), 1, 4));
            Check(scene.CheckSphere(top, 6.5f) && !scene.CheckSphere(top, 5.5f) && Placement.At(top).Position.Y == 10);
        }

        public static void ARayFromExactlyOnTheFloorMissesIt()
        {
            using Scene scene = Yard();
            Check(!scene.Raycast(new Vector3(2, 0, 1), Down) && scene.Raycast(new Vector3(2, 0.1f, 1), Down));
        }

        public static void CoarseRaysWarnOnceForEachScene()
        {
            Vector3 far = new(4e6f, 9, 5e6f);
            foreach (bool isLine in new[] { false, true })
            {
                using Scene scene = new(Backend.Cpu);
                scene.AddSphere(1, new() { Placement = Placement.At(4e6, 0, 5e6) });
                List<string> warnings = new();
                Library.Warning += warnings.Add;
                Check(isLine ? scene.Linecast(far, far + (9 * Down)) : scene.Raycast(far, Down));
                int first = warnings.Count;
                Check(scene.Linecast(far, far + (9 * Down)) && scene.Raycast(far, Down));
                Library.Warning -= warnings.Add;
                Check(first == 1 && warnings.Single().EndsWith("as Vector3d, and cast them in a Batch", StringComparison.Ordinal));
            }
        }

        public static void CommandsAgreeWithLoneRays()
        {
            using Scene scene = Yard();
            // More than are cast at once.
            RaycastCommand[] commands = Enumerable.Range(0, 270_000)
                .Select(i => new RaycastCommand(new Vector3((i % 101 * 0.13f) - 2, 10, 0.3f), Down, 5 + (i % 7), 1 + (i % 3), (i % 2) * 2 - 1))
                .ToArray();
            RaycastHit[] results = new RaycastHit[commands.Length];
            scene.RaycastBatch(commands, results);
            for (int i = 0; i < commands.Length; i += 37)
            {
                scene.Raycast(commands[i].Ray, out RaycastHit hit, 5 + (i % 7), 1 + (i % 3), (i % 2) * 2 - 1);
                Check(hit.Shape == results[i].Shape && hit.Point == results[i].Point && hit.Normal == results[i].Normal);
            }
            Check(results.Select(it => it.Shape).Distinct().Count() == 4);
        }

        public static void CastsAndMovesLeaveNoGarbage()
        {
            using Scene scene = Yard();
            using Fan fan = new(new[] { Down });
            RaycastCommand[] commands = Enumerable.Repeat(new RaycastCommand(new Vector3(0, 10, 0), Down), 1000).ToArray();
            (RaycastHit[] results, Hit[] hits, int[] ids) = (new RaycastHit[1000], new Hit[1000], new int[4]);
            (Ray[] rays, Vector3[] starts) = (commands.Select(it => it.Ray).ToArray(), new Vector3[10]);
            int dirtyRounds = 0, capsule = scene.AddCapsule(0.5f, 4, new() { Placement = Placement.At(50, 0, 0) });
            for (int round = 0; round < 100; round++)
            {
                long before = GC.GetAllocatedBytesForCurrentThread();
                Check(scene.Raycast(rays[0], out _) && scene.Raycast(rays[0]) && scene.SphereCast(rays[0].Origin, 1, Down, out _));
                Check(scene.Linecast(rays[0].Origin, Down) && scene.RaycastNonAlloc(rays[0], results) == 2);
                Check(scene.OverlapSphereNonAlloc(Down, 2, ids) == 1);
                scene.RaycastBatch(commands, results);
                scene.Nearest(rays, hits);
                scene.Nearest(Batch.Fan(starts, fan), hits);
                scene.Move(Crate, Placement.At(5, round, 0));
                scene.Move(Crate, new Vector3(5, round, 0));
                scene.Move(Ball, new Placement(new(0, 3, 0), scale: new(1, 1 / (round + 2f), 1)));
                scene.Move(capsule, new Placement(new(50, 0, 0), Quaternion.CreateFromYawPitchRoll(round, round, 0), new(1, 0.5f, 1)));
                Check(!scene.SphereCast(Vector3.UnitY, 2, Down, out _) && scene.SphereCastNonAlloc(rays[0], 1, results) == 2);
                Check(before > 0);
                dirtyRounds += GC.GetAllocatedBytesForCurrentThread() == before ? 0 : 1;
            }
            // The first fills the pools, and Mono at times allocates once more.
            Check(dirtyRounds < 5);
        }
    }
}
