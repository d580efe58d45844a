using System.Collections.Generic;
using static Planecast.Tests.Program;

// Only the members that the sample uses. It shows that the sample's own code works, and nothing about Unity.
namespace UnityEngine
{
    public struct Vector3
    {
        public float x, y, z;
    }

    public sealed class Transform
    {
        public Vector3 position { get; set; }
        public float[] localToWorldMatrix { get; } = { 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 5, 1 };
    }

    public class MonoBehaviour
    {
        public Transform transform { get; } = new();
        public (int layer, int) gameObject { get; }
    }

    public sealed class MeshFilter : MonoBehaviour
    {
        public (Vector3[] vertices, int[] triangles) sharedMesh { get; set; }
    }

    public static class Debug
    {
        public static List<(Vector3 Start, Vector3 End)> Lines { get; } = new();

        public static List<object> Warnings { get; } = new();

        public static void LogWarning(object message) => Warnings.Add(message);

        public static void DrawLine(Vector3 start, Vector3 end) => Lines.Add((start, end));
    }
}

namespace Planecast.Tests
{
    internal static class SampleTests
    {
        public static void TheSampleDrawsLinesOnlyToWhatItSees()
        {
            UnityEngine.Vector3[] wall = { new() { x = -9, y = -9 }, new() { x = 9, y = -9 }, new() { y = 9 } };
            int[] corners = { 0, 1, 2 };
            LineOfSight sample = new()
            {
                obstacles = new UnityEngine.MeshFilter[] { new() { sharedMesh = (wall, corners) } },
                targets = new UnityEngine.Transform[] { new() { position = new() { z = 9 } }, new() { position = new() { z = 2 } } },
            };
            sample.OnEnable();
            sample.Update();
            System.Numerics.Vector3[] coarse = { new(4e6f, 5e6f, 0), new(4e6f + 9, 5e6f, 0), new(4e6f, 5e6f + 9, 0) };
            using Scene map = new();
            map.AddMesh(coarse, corners);
            sample.OnDisable();
            Check(UnityEngine.Debug.Warnings.Count == 1);
            Check(UnityEngine.Debug.Lines.Count == 1 && UnityEngine.Debug.Lines[0].End.z == 2);
        }
    }
}
