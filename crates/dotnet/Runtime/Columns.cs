using System;
using System.Numerics;

namespace Planecast
{
    /// <summary>Where to write more about each hit. Those that are empty are not worked out. A miss gets NaN.</summary>
    public ref struct Columns
    {
        /// <summary>Where the hit is.</summary>
        public Span<Vector3d> Points;
        /// <summary>Where a ray can leave it from.</summary>
        public Span<Vector3d> Spawns;
        /// <summary>The unit normal of its front face.</summary>
        public Span<Vector3> Normals;
        /// <summary>How far it is from a camera's eye, along its axis.</summary>
        public Span<float> Depths;

        /// <summary>How many of so many rows each has room for.</summary>
        internal readonly int Room(int rows) =>
            Within(Points.Length, Within(Spawns.Length, Within(Normals.Length, Within(Depths.Length, rows))));

        internal readonly void CheckRoom(int rows)
        {
            CheckRoom(Points.Length, rows, "Columns.Points");
            CheckRoom(Spawns.Length, rows, "Columns.Spawns");
            CheckRoom(Normals.Length, rows, "Columns.Normals");
            CheckRoom(Depths.Length, rows, "Columns.Depths");
        }

        private static void CheckRoom(int length, int rows, string name)
        {
            if (length > 0 && length < rows)
            {
                throw new ArgumentException($"The answer has {rows} rows, but {name} has room for {length}; make it longer.");
            }
        }

        private static int Within(int length, int rows) => length == 0 ? rows : Math.Min(length, rows);
    }
}
