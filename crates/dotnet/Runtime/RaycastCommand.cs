using System.Numerics;

namespace Planecast
{
    /// <summary>One ray of <see cref="Scene.RaycastBatch"/>.</summary>
    public readonly struct RaycastCommand
    {
        /// <summary>The ray.</summary>
        public readonly Ray Ray;
        /// <summary>What it may hit.</summary>
        public readonly RayFilter Filter;

        /// <summary>A ray that goes so far, finds some layers, and passes through the shape to ignore.</summary>
        public RaycastCommand(
            Vector3 from, Vector3 direction, float distance = float.PositiveInfinity,
            int layerMask = Scene.AllLayers, int ignore = Scene.NoShape) =>
            (Ray, Filter) = (new Ray(from, direction), new RayFilter(distance, layerMask, ignore));
    }
}
