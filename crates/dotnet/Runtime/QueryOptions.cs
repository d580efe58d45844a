using System;

namespace Planecast
{
    /// <summary>Which hits count. By default all do. A query refuses what does not apply to it.</summary>
    public struct QueryOptions
    {
        private float? maxDistance;
        private int? layerMask;

        /// <summary>Ignores hits that are nearer.</summary>
        public float MinDistance { get; set; }

        /// <summary>Ignores hits that are farther.</summary>
        public float MaxDistance { readonly get => maxDistance ?? float.PositiveInfinity; set => maxDistance = value; }

        /// <summary>Casts a sphere along each ray, or sets the reach of overlaps.</summary>
        public float Radius { get; set; }

        /// <summary>Finds only shapes whose layers share a bit with this.</summary>
        public int LayerMask { readonly get => layerMask ?? Scene.AllLayers; set => layerMask = value; }

        /// <summary>Keeps only so many of each list's first hits, unless it is 0.</summary>
        public int MaxHits { get; set; }

        /// <summary>Drops back faces.</summary>
        public bool CullBack { get; set; }

        /// <summary>Also hits the surface that a ray starts on, or that a segment ends on.</summary>
        public bool Touching { get; set; }

        /// <summary>Has lists and counts take only each shape's first hit.</summary>
        public bool PerShape { get; set; }

        /// <summary>Sorts hits by the larger draw order, and only then by distance.</summary>
        public bool SortByDrawOrder { get; set; }

        /// <summary>Makes the distance of a point that is inside negative.</summary>
        public bool IsSigned { get; set; }

        /// <summary>Has an exposure weigh each direction by its cosine with the normal.</summary>
        public bool Cosine { get; set; }

        /// <summary>Checks every answer against its error bound. It is many times slower.</summary>
        public bool Verify { get; set; }

        internal readonly unsafe Native.Options ToNative() => new()
        {
            Size = sizeof(Native.Options),
            Flags = (CullBack ? Native.Flags.CullBack : 0) | (Touching ? Native.Flags.Touching : 0)
                | (PerShape ? Native.Flags.PerShape : 0) | (SortByDrawOrder ? Native.Flags.SortDraw : 0)
                | (IsSigned ? Native.Flags.Signed : 0) | (Cosine ? Native.Flags.Cosine : 0)
                | (Verify ? Native.Flags.Verify : 0),
            TMin = MinDistance,
            TMax = MaxDistance,
            Radius = Radius,
            Mask = LayerMask,
            MaxHits = MaxHits >= 0 ? MaxHits : throw new ArgumentException("MaxHits is negative; use 0 for all."),
        };
    }
}
