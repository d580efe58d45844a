using System;
using System.Numerics;
using System.Runtime.InteropServices;

namespace Planecast
{
    /// <summary>The depth that a projection gives its near plane.</summary>
    public enum Depth
    {
        /// <summary>0.</summary>
        Standard,
        /// <summary>1, as with reverse-Z.</summary>
        Reversed,
        /// <summary>-1, as in OpenGL and Unity's <c>projectionMatrix</c>.</summary>
        OpenGl,
    }

    /// <summary>A source of rays, which start on its near plane.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public unsafe struct Camera
    {
        private const int PerspectiveKind = 0, OrthographicKind = 1, FirstMatrixKind = 2;

        private int size, kind;
        private Vector4 viewport;
        private Vector3d position;
        private Quaternion rotation;
        private float extent, near, far;
        private fixed float projection[16];
        private fixed double view[16];

        internal readonly long Pixels => (long)viewport.Z * (long)viewport.W;

        /// <summary>Unity's camera, which looks along +z. Pixel (0, 0) is at the bottom left.</summary>
        public static Camera Perspective(
            int width, int height, Vector3d position, Quaternion rotation, float fieldOfView = 60,
            float near = 0.3f, float far = 1000)
        {
            Camera it = Of(PerspectiveKind, width, height);
            (it.position, it.rotation, it.extent, it.near, it.far) = (position, rotation, fieldOfView, near, far);
            return it;
        }

        /// <summary>The same with parallel rays. The size is half the height of the view.</summary>
        public static Camera Orthographic(
            int width, int height, Vector3d position, Quaternion rotation, float size, float near = 0.3f,
            float far = 1000)
        {
            Camera it = Perspective(width, height, position, rotation, size, near, far);
            it.kind = OrthographicKind;
            return it;
        }

        /// <summary>A renderer's matrices, each of 16 numbers, column-major. Pixel (0, 0) is at the top left.</summary>
        public static Camera FromMatrices(
            int width, int height, ReadOnlySpan<double> view, ReadOnlySpan<float> projection, Depth depth)
        {
            Native.CheckLength(view.Length, 16, nameof(view));
            Native.CheckLength(projection.Length, 16, nameof(projection));
            if (depth is < Depth.Standard or > Depth.OpenGl)
            {
                throw new ArgumentOutOfRangeException(nameof(depth), depth, "Use one of Depth's values.");
            }
            Camera it = Of(FirstMatrixKind + (int)depth, width, height);
            view.CopyTo(new Span<double>(it.view, 16));
            projection.CopyTo(new Span<float>(it.projection, 16));
            return it;
        }

        private static Camera Of(int kind, int width, int height) =>
            new() { size = sizeof(Camera), kind = kind, viewport = new Vector4(0, 0, width, height) };
    }
}
