namespace Planecast
{
    /// <summary>What a new shape has besides its geometry.</summary>
    public sealed class ShapeOptions
    {
        /// <summary>Where it is.</summary>
        public Placement Placement { get; set; } = Placement.At(0, 0, 0);

        /// <summary>In place of <see cref="Placement"/>, any affine matrix: 16 numbers, with the translation last.</summary>
        public double[]? Matrix { get; set; }

        /// <summary>Its layers, as bits. For Unity's, give <c>1 &lt;&lt; gameObject.layer</c>.</summary>
        public int Layers { get; set; } = 1;

        /// <summary>Of hits at one distance, the larger order comes first.</summary>
        public int Order { get; set; }

        /// <summary>Whether its back faces are hit even where those of others are not.</summary>
        public bool TwoSided { get; set; }

        /// <summary>The share of an exposure's light that passes through it.</summary>
        public float Transmittance { get; set; }

        /// <summary>Any text.</summary>
        public string? Name { get; set; }

        internal void Check()
        {
            Native.CheckLength(Matrix?.Length ?? 16, 16, "numbers in the matrix");
            if (Matrix is null)
            {
                Placement.Check("options");
            }
        }

        /// <summary>A copy that is placed by a matrix, which may be changed.</summary>
        internal ShapeOptions WithOwnMatrix()
        {
            Check();
            ShapeOptions copy = (ShapeOptions)MemberwiseClone();
            copy.Matrix = (double[]?)Matrix?.Clone() ?? new double[16];
            if (Matrix is null)
            {
                Placement.WriteMatrix(copy.Matrix);
            }
            return copy;
        }
    }
}
