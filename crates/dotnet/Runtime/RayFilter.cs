using System.Runtime.InteropServices;

namespace Planecast
{
    /// <summary>Narrows a query for one ray. The default, which has no layers, finds nothing.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct RayFilter
    {
        private readonly float minDistance, maxDistance;
        private readonly int layerMask, ignore;

        /// <summary>Keeps hits within a range, on some layers, and not on the shape to ignore.</summary>
        public RayFilter(
            float maxDistance = float.PositiveInfinity, int layerMask = Scene.AllLayers, int ignore = Scene.NoShape,
            float minDistance = 0)
        {
            // The library reads a negative one as a radius.
            this.minDistance = minDistance <= 0 ? 0 : minDistance;
            (this.maxDistance, this.layerMask, this.ignore) = (maxDistance, layerMask, ignore);
        }

        internal float MaxDistance => maxDistance;

        internal int LayerMask => layerMask;

        internal int Ignore => ignore;
    }
}
