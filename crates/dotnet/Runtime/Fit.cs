using System;
using System.Numerics;

namespace Planecast
{
    /// <summary>
    /// How the library's shape differs from the user's, so that it behaves as Unity's does. The library has a sphere or a
    /// capsule at an even scale, and terrain with its y and z swapped. The default changes nothing.
    /// </summary>
    internal readonly struct Fit
    {
        public static readonly Fit Terrain = new(true, null, 0, 0);

        public readonly bool IsTerrain;
        /// <summary>A capsule's height as the library has it. It is NaN for a sphere.</summary>
        public readonly float Height;
        /// <summary>The user's scale over the library's.</summary>
        private readonly Vector3? stretch;
        private readonly float ownHeight;

        private Fit(bool isTerrain, Vector3? stretch, float ownHeight, float height) =>
            (IsTerrain, this.stretch, this.ownHeight, Height) = (isTerrain, stretch, ownHeight, height);

        public bool IsCapsule => stretch is not null && !float.IsNaN(Height);

        /// <summary>Makes the matrix even, for a round shape that has had this fit, and has this height in the library.</summary>
        public Fit Round(Span<double> matrix, float height)
        {
            Placement given = Placement.Of(matrix);
            Vector3 scale = given.Scale;
            float size = Math.Max(Math.Max(Math.Abs(scale.X), scale.Z), float.IsNaN(height) ? scale.Y : 0 * scale.Y);
            given.WriteAxes(matrix, new Vector3(size));
            Vector3 share = size > 0 ? scale / size : Vector3.One;
            // Another height than this fit's was set by an Edit.
            float own = stretch is not null && height == Height ? ownHeight : height;
            // The scale of a matrix of floats wavers as it turns, which is not worth an edit.
            float wanted = own * share.Y;
            return new(false, share, own, Math.Abs(wanted - height) <= 1e-6f * height ? height : wanted);
        }

        /// <summary>From the library's matrix to the user's. For terrain it is also the way back.</summary>
        public void Undo(Span<double> matrix)
        {
            Vector3 by = stretch ?? Vector3.One;
            for (int i = 0; i < 3; i++)
            {
                (double y, double z) = IsTerrain ? (matrix[8 + i], matrix[4 + i]) : (matrix[4 + i], matrix[8 + i]);
                (matrix[i], matrix[4 + i], matrix[8 + i]) = (matrix[i] * by.X, y * by.Y, z * by.Z);
            }
        }
    }
}
