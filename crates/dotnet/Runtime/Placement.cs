using System.Numerics;
using System.Runtime.InteropServices;

namespace Planecast
{
    /// <summary>Where a shape is. It is scaled, then rotated, and then moved.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct Placement
    {
        private readonly Vector3d position;
        private readonly double x, y, z, w;
        private readonly Vector3d scale;

        /// <summary>At a position, and by default neither rotated nor scaled.</summary>
        public Placement(Vector3d position, Quaternion? rotation = null, Vector3? scale = null)
        {
            Quaternion turn = rotation ?? Quaternion.Identity;
            (this.position, this.scale) = (position, scale ?? Vector3.One);
            (x, y, z, w) = (turn.X, turn.Y, turn.Z, turn.W);
        }

        /// <summary>At a position.</summary>
        public static Placement At(double x, double y, double z) => new(new Vector3d(x, y, z));
    }
}
