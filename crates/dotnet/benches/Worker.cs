// The C# side of crates/c/benches/overhead.rs.

using System;
using System.Diagnostics;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Runtime.InteropServices;
using Planecast;

using Scene scene = Scene.Load(args[0], Backend.Cpu);
scene.QueriesHitBackfaces = true;
Ray[] rays = MemoryMarshal.Cast<byte, Ray>(File.ReadAllBytes(args[1])).ToArray();
Hit[] hits = new Hit[rays.Length];
int lone = int.Parse(args[2], CultureInfo.InvariantCulture);

while (Console.ReadLine() is string job)
{
    (bool isBatch, bool hasPoints, int found) = (job == "batch", job == "point", 0);
    Stopwatch watch = Stopwatch.StartNew();
    if (isBatch)
    {
        scene.Nearest(rays, hits);
    }
    for (int i = 0; i < lone && !isBatch; i++)
    {
        found += (hasPoints ? scene.Raycast(rays[i], out _) : scene.Raycast(rays[i])) ? 1 : 0;
    }
    double seconds = watch.Elapsed.TotalSeconds;
    Console.WriteLine(FormattableString.Invariant($"{seconds:F9} {(isBatch ? hits.Count(it => it.IsHit) : found)}"));
}
