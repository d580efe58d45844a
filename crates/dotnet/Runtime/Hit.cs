using System.Runtime.InteropServices;

namespace Planecast
{
    /// <summary>What a ray met, or a miss, as the engine writes it.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct Hit
    {
        /// <summary>How far along the ray it is, or how far from the point.</summary>
        public readonly float Distance;
        /// <summary>The shape's id.</summary>
        public readonly int Shape;
        /// <summary>The index of the triangle, or of the box's face.</summary>
        public readonly int Primitive;
        /// <summary>The weight of a triangle's second or third vertex, or a coordinate on a rectangle.</summary>
        public readonly float U, V;
        /// <summary>The shape's draw order.</summary>
        public readonly int Order;
        private readonly uint flags;

        /// <summary>Whether anything was hit. If not, nothing else in it has a meaning.</summary>
        public bool IsHit => (flags & 1) != 0;

        /// <summary>Whether the front face was hit.</summary>
        public bool IsFront => (flags & 2) != 0;
    }

    /// <summary>What the rays from one start of a fan hit.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct Sum
    {
        /// <summary>How many hit anything.</summary>
        public readonly int Hits;
        /// <summary>The sum of their weights.</summary>
        public readonly float Weight;
    }
}
