using System.Numerics;

namespace Planecast
{
    /// <summary>An origin and a direction, laid out as Unity's <c>Ray</c>.</summary>
    public readonly struct Ray
    {
        /// <summary>Where it starts.</summary>
        public readonly Vector3 Origin;
        /// <summary>Where it heads. A ray with no direction hits nothing.</summary>
        public readonly Vector3 Direction;

        /// <summary>Normalises the direction as Unity does: one of a length up to 1e-5 becomes zero.</summary>
        public Ray(Vector3 origin, Vector3 direction)
        {
            float length = direction.Length();
            Origin = origin;
            Direction = length > 1e-5f
                ? new Vector3(direction.X / length, direction.Y / length, direction.Z / length)
                : Vector3.Zero;
        }

        /// <summary>The point at this distance along it.</summary>
        public Vector3 GetPoint(float distance) => Origin + (Direction * distance);
    }
}
