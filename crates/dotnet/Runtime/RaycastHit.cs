using System.Numerics;

namespace Planecast
{
    /// <summary>A hit with its point and its normal, as Unity gives it. The default is a miss.</summary>
    public readonly struct RaycastHit
    {
        private readonly Hit hit;

        private RaycastHit(in Hit hit, in Vector3d point, Vector3 normal) =>
            (this.hit, Point, Normal) = (hit, (Vector3)point, normal);

        /// <summary>Whether anything was hit.</summary>
        public bool IsHit => hit.IsHit;

        /// <summary>The id of the shape, in place of Unity's <c>collider</c>. It is -1 for a miss.</summary>
        public int Shape => IsHit ? hit.Shape : Scene.NoShape;

        /// <summary>How far the ray, or the sphere's centre, went.</summary>
        public float Distance => hit.Distance;

        /// <summary>Where the surface was met.</summary>
        public Vector3 Point { get; }

        /// <summary>The unit normal of the front face. For a sphere, it runs from the point to the centre.</summary>
        public Vector3 Normal { get; }

        /// <summary>The index of the triangle, or of the box's face.</summary>
        public int TriangleIndex => hit.Primitive;

        /// <summary>The weights of a triangle's three vertices.</summary>
        public Vector3 BarycentricCoordinate => new(1 - hit.U - hit.V, hit.U, hit.V);

        internal bool IsFront => hit.IsFront;

        internal static RaycastHit Of(in Hit hit, in Vector3d point, Vector3 normal) =>
            hit.IsHit ? new RaycastHit(hit, point, normal) : default;
    }
}
