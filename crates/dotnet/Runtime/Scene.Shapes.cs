using System;
using System.Numerics;

namespace Planecast
{
    // Adding, changing and removing shapes.
    public sealed unsafe partial class Scene
    {
        private delegate Status Adder(Native.ShapeOptions* options, out int id);

        /// <summary>Adds a sphere, and returns its id. Ids count from 0, and are never used again.</summary>
        public int AddSphere(float radius, ShapeOptions? options = null) => Add("sphere", options, radius);

        /// <summary>Adds a capsule along y. Its height takes in both caps.</summary>
        public int AddCapsule(float radius, float height, ShapeOptions? options = null) =>
            Add("capsule", options, radius, height);

        /// <summary>Adds a box about its centre.</summary>
        public int AddBox(Vector3 size, ShapeOptions? options = null) => Add("box", options, size.X, size.Y, size.Z);

        /// <summary>Adds a rectangle in the plane z = 0, whose front faces -z.</summary>
        public int AddRect(float width, float height, ShapeOptions? options = null) => Add("rect", options, width, height);

        /// <summary>Adds the endless plane n·x + d = 0, which takes no placement.</summary>
        public int AddPlane(Vector3d normal, double distance, ShapeOptions? options = null) =>
            Add("plane", options, normal.X, normal.Y, normal.Z, distance);

        /// <summary>Adds a mesh with three indices for each triangle. Casts and edits go on while it is built.</summary>
        public int AddMesh(Vectors vertices, ReadOnlySpan<int> triangles, ShapeOptions? options = null)
        {
            if (triangles.Length % 3 != 0)
            {
                throw new ArgumentException($"There are {triangles.Length} indices; pass three for each triangle.", nameof(triangles));
            }
            fixed (byte* rows = vertices.First)
            fixed (int* first = triangles)
            {
                Native.Vectors pinned = vertices.At(rows);
                int* indices = first;
                nuint count = (nuint)triangles.Length / 3;
                return Add(options, (Native.ShapeOptions* it, out int id) =>
                    Native.pc_scene_add_mesh(handle, it, pinned, indices, count, out id));
            }
        }

        /// <summary>
        /// Adds terrain whose vertex [i, j] is at (j × spacingX, i × spacingY, heights[i, j]). NaN makes a hole.
        /// </summary>
        public int AddHeightfield(float[,] heights, double spacingX = 1, double spacingY = 1, ShapeOptions? options = null)
        {
            _ = heights ?? throw new ArgumentNullException(nameof(heights));
            return Add(options, (Native.ShapeOptions* it, out int id) =>
            {
                double* spacing = stackalloc[] { spacingX, spacingY };
                fixed (float* first = heights)
                {
                    nuint rows = (nuint)heights.GetLength(0), columns = (nuint)heights.GetLength(1);
                    return Native.pc_scene_add_heightfield(handle, it, first, rows, columns, spacing, out id);
                }
            });
        }

        /// <summary>Places another shape's mesh or terrain again, without a copy.</summary>
        public int AddInstance(int of, ShapeOptions? options = null) =>
            Add(options, (Native.ShapeOptions* it, out int id) => Native.pc_scene_add_instance(handle, it, of, out id));

        /// <summary>Moves a shape.</summary>
        public void Move(int shape, Placement placement) =>
            Native.Check(Native.pc_scene_move(handle, &shape, 1, &placement, null));

        /// <summary>Moves many shapes as one edit.</summary>
        public void Move(ReadOnlySpan<int> shapes, ReadOnlySpan<Placement> placements)
        {
            Native.CheckLength(placements.Length, shapes.Length, nameof(placements));
            fixed (int* ids = shapes)
            fixed (Placement* first = placements)
            {
                Native.Check(Native.pc_scene_move(handle, ids, (nuint)shapes.Length, first, null));
            }
        }

        /// <summary>The same with a <see cref="ShapeOptions.Matrix"/> for each.</summary>
        public void Move(ReadOnlySpan<int> shapes, ReadOnlySpan<double> matrices)
        {
            Native.CheckLength(matrices.Length, 16L * shapes.Length, nameof(matrices));
            fixed (int* ids = shapes)
            fixed (double* first = matrices)
            {
                Native.Check(Native.pc_scene_move(handle, ids, (nuint)shapes.Length, null, first));
            }
        }

        /// <summary>Deforms a shape's mesh, which is much quicker than building another.</summary>
        public void SetVertices(int shape, Vectors vertices)
        {
            fixed (byte* rows = vertices.First)
            {
                Native.Finish(Native.pc_scene_set_vertices(handle, shape, vertices.At(rows)));
            }
        }

        /// <summary>Sets a shape's layers, as bits. With none, nothing finds it.</summary>
        public void SetLayers(int shape, int layers) => Native.Check(Native.pc_scene_set_layers(handle, shape, layers));

        /// <summary>Takes a shape out. No other id changes.</summary>
        public void Remove(int shape) => Native.Check(Native.pc_scene_remove(handle, shape));

        /// <summary>
        /// Makes several changes as one, in the words of a scene file:
        /// <c>{"add": [shape], "shapes": [{"id": 0, "radius": 2}], "remove": [id]}</c>.
        /// </summary>
        /// <returns>The id from which new shapes are numbered.</returns>
        public int Edit(string json)
        {
            Native.Finish(Native.pc_scene_edit(handle, Native.Utf8(json, nameof(json)), out int first));
            return first;
        }

        private int Add(string kind, ShapeOptions? options, params double[] sizes) =>
            Add(options, (Native.ShapeOptions* it, out int id) =>
                Native.pc_scene_add(handle, it, Native.Utf8(kind, nameof(kind)), sizes, (nuint)sizes.Length, out id));

        private static int Add(ShapeOptions? options, Adder add)
        {
            options ??= new ShapeOptions();
            double[]? numbers = options.Matrix;
            Native.CheckLength(numbers?.Length ?? 16, 16, "numbers in the matrix");
            fixed (double* matrix = numbers)
            fixed (byte* name = options.Name is string text ? Native.Utf8(text, nameof(options)) : null)
            {
                Native.ShapeOptions native = new()
                {
                    Size = sizeof(Native.ShapeOptions),
                    Layers = options.Layers,
                    Order = options.Order,
                    TwoSided = options.TwoSided ? 1 : 0,
                    Transmittance = options.Transmittance,
                    Transform = options.Placement,
                    Matrix = matrix,
                    Name = name,
                };
                Native.Finish(add(&native, out int id));
                return id;
            }
        }
    }
}
