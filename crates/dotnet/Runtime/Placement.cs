using System;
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
            this.position = position;
            // C takes a scale of zero for one that was forgotten. Here it is meant, and this rounds to it.
            this.scale = scale == Vector3.Zero ? new Vector3d(double.Epsilon, 0, 0) : scale ?? Vector3.One;
            (x, y, z, w) = (turn.X, turn.Y, turn.Z, turn.W);
        }

        /// <summary>Where the shape's own zero is.</summary>
        public Vector3d Position => position;

        /// <summary>How it is turned.</summary>
        public Quaternion Rotation => new((float)x, (float)y, (float)z, (float)w);

        /// <summary>Its scale on each of its own axes.</summary>
        public Vector3 Scale => (Vector3)scale;

        internal bool IsEven => Scale == new Vector3(Scale.X);

        /// <summary>At a position, neither rotated nor scaled.</summary>
        public static Placement At(double x, double y, double z) => new(new Vector3d(x, y, z));

        /// <inheritdoc cref="At(double, double, double)"/>
        public static Placement At(Vector3d position) => new(position);

        /// <summary>A shear is lost, but the y axis, which is a capsule's, is kept. A mirror goes to the scale's x.</summary>
        internal static Placement Of(ReadOnlySpan<double> matrix)
        {
            (Vector3 x, float width) = Axis(matrix);
            (Vector3 y, float height) = Axis(matrix[4..]);
            (Vector3 z, float depth) = Axis(matrix[8..]);
            Vector3 up = Unit(y) ?? Unit(Vector3.Cross(z, x)) ?? Across(x + z);
            Vector3 right = Unit(Vector3.Cross(up, z)) ?? Unit(x - (Vector3.Dot(x, up) * up)) ?? Across(up);
            Vector3 ahead = Vector3.Cross(right, up);
            Matrix4x4 turn = new(right.X, right.Y, right.Z, 0, up.X, up.Y, up.Z, 0, ahead.X, ahead.Y, ahead.Z, 0, 0, 0, 0, 1);
            Vector3 scale = new(Vector3.Dot(x, right) < 0 ? -width : width, height, depth);
            return new(new(matrix[12], matrix[13], matrix[14]), Quaternion.CreateFromRotationMatrix(turn), scale);
        }

        internal void Check(string name)
        {
            if (Rotation == default)
            {
                throw new ArgumentException(
                    scale.X == 0 && Scale == default
                        ? "The placement was never set; make it with Placement.At, or with a position in its constructor."
                        : "The placement's rotation is all zero; use Quaternion.Identity for none.",
                    name);
            }
        }

        internal void WriteMatrix(Span<double> matrix)
        {
            WriteAxes(matrix, scale);
            (matrix[12], matrix[13], matrix[14]) = (position.X, position.Y, position.Z);
            (matrix[3], matrix[7], matrix[11], matrix[15]) = (0, 0, 0, 1);
        }

        /// <summary>Writes only its rotation, with axes of these lengths.</summary>
        internal void WriteAxes(Span<double> matrix, Vector3d lengths)
        {
            double k = 2 / ((x * x) + (y * y) + (z * z) + (w * w));
            Write(matrix, lengths.X, 1 - (k * ((y * y) + (z * z))), k * ((x * y) + (w * z)), k * ((x * z) - (w * y)));
            Write(matrix[4..], lengths.Y, k * ((x * y) - (w * z)), 1 - (k * ((x * x) + (z * z))), k * ((y * z) + (w * x)));
            Write(matrix[8..], lengths.Z, k * ((x * z) + (w * y)), k * ((y * z) - (w * x)), 1 - (k * ((x * x) + (y * y))));
        }

        private static void Write(Span<double> axis, double length, double x, double y, double z) =>
            (axis[0], axis[1], axis[2]) = (length * x, length * y, length * z);

        private static (Vector3 Direction, float Length) Axis(ReadOnlySpan<double> axis)
        {
            double length = Math.Sqrt((axis[0] * axis[0]) + (axis[1] * axis[1]) + (axis[2] * axis[2]));
            return length == 0 ? default : ((Vector3)new Vector3d(axis[0] / length, axis[1] / length, axis[2] / length), (float)length);
        }

        private static Vector3? Unit(Vector3 it) => it.Length() > 1e-3f ? Vector3.Normalize(it) : null;

        private static Vector3 Across(Vector3 it) => Unit(Vector3.Cross(it, Vector3.UnitZ)) ?? Vector3.UnitY;
    }
}
