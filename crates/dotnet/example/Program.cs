using System;
using System.Linq;
using System.Numerics;
using Planecast;

using Scene scene = Scene.Load(args[0]);
int ball = scene.AddSphere(0.5f, new ShapeOptions { Placement = Placement.At(2, 1, 2) });

scene.Raycast(new Vector3(2, 5, 2), -Vector3.UnitY, out RaycastHit hit);
Console.WriteLine($"ball: {hit.Shape == ball}, at {hit.Distance}");

Ray[] rays = Enumerable.Range(0, 10_000).Select(i => new Ray(new Vector3((i + 0.5f) / 1000, 2, 1), -Vector3.UnitY)).ToArray();
bool[] hits = new bool[rays.Length];
scene.Any(rays, hits);
Console.WriteLine($"{hits.Count(it => it)} rays hit the floor");
Library.Shutdown();
