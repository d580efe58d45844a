using System.Numerics;

namespace Planecast
{
    /// <summary>A position in double precision, as map coordinates need.</summary>
    public readonly struct Vector3d
    {
        /// <summary>A coordinate.</summary>
        public readonly double X, Y, Z;

        /// <summary>Makes it from its coordinates.</summary>
        public Vector3d(double x, double y, double z) => (X, Y, Z) = (x, y, z);

        /// <summary>Widens a vector.</summary>
        public static implicit operator Vector3d(Vector3 it) => new(it.X, it.Y, it.Z);

        /// <summary>Rounds it to single precision.</summary>
        public static explicit operator Vector3(Vector3d it) => new((float)it.X, (float)it.Y, (float)it.Z);

        /// <inheritdoc/>
        public override string ToString() => $"({X}, {Y}, {Z})";
    }
}
