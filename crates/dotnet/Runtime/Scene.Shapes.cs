using System;
using System.Collections.Generic;
using System.Numerics;

namespace Planecast
{
    // Adding, changing and removing shapes.
    public sealed unsafe partial class Scene
    {
        private delegate Status Adder(Native.ShapeOptions* options, out int id);

        /// <summary>
        /// Adds a sphere, and returns its id. Ids count from 0, and are never used again. As in Unity, it takes the
        /// largest of its scales.
        /// </summary>
        public int AddSphere(float radius, ShapeOptions? options = null) =>
            AddRound(options, float.NaN, (fitted, _) => Add("sphere", fitted, radius));

        /// <summary>
        /// Adds a capsule along y. Its height takes in both caps. As in Unity, its height takes the scale's y, and its
        /// radius the larger of x and z.
        /// </summary>
        public int AddCapsule(float radius, float height, ShapeOptions? options = null) =>
            AddRound(options, height, (fitted, fittedHeight) => Add("capsule", fitted, radius, fittedHeight));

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
                    Native.pc_scene_add_mesh(Handle, it, pinned, indices, count, out id));
            }
        }

        /// <summary>
        /// Adds terrain whose vertex [i, j] is at (j × spacingX, i × spacingY, heights[i, j]). NaN makes a hole.
        /// So z is up. For y up, use <see cref="AddTerrain"/>.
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
                    return Native.pc_scene_add_heightfield(Handle, it, first, rows, columns, spacing, out id);
                }
            });
        }

        /// <summary>
        /// Adds terrain with y up, as Unity has it. Its corner is at its position, and it spans the size's x and z.
        /// </summary>
        /// <param name="heights">Indexed [z, x], in shares of the size's y, as from <c>TerrainData.GetHeights</c>. NaN makes a hole.</param>
        /// <param name="size">As <c>TerrainData.size</c>.</param>
        /// <param name="options">What else it has.</param>
        public int AddTerrain(float[,] heights, Vector3 size, ShapeOptions? options = null)
        {
            _ = heights ?? throw new ArgumentNullException(nameof(heights));
            if (!(size.X > 0 && size.Z > 0 && float.IsFinite(size.X + size.Y + size.Z)))
            {
                throw new ArgumentException($"The size is {size}; make it finite, with x and z above 0.", nameof(size));
            }
            (int rows, int columns) = (heights.GetLength(0), heights.GetLength(1));
            float[,] scaled = new float[rows, columns];
            for (int i = 0; i < rows; i++)
            {
                for (int j = 0; j < columns; j++)
                {
                    scaled[i, j] = heights[i, j] * size.Y;
                }
            }
            return Keep(AddHeightfield(scaled, size.X / (columns - 1.0), size.Z / (rows - 1.0), Upright(options)), Fit.Terrain);
        }

        /// <summary>Places another shape's mesh or terrain again, without a copy.</summary>
        public int AddInstance(int of, ShapeOptions? options = null)
        {
            bool isTerrain;
            lock (fits)
            {
                isTerrain = fits.GetValueOrDefault(Id(of)).IsTerrain;
            }
            int added = Add(
                isTerrain ? Upright(options) : options,
                (Native.ShapeOptions* it, out int id) => Native.pc_scene_add_instance(Handle, it, of, out id));
            return isTerrain ? Keep(added, Fit.Terrain) : added;
        }

        /// <summary>Deforms a shape's mesh, which is much quicker than building another.</summary>
        public void SetVertices(int shape, Vectors vertices)
        {
            fixed (byte* rows = vertices.First)
            {
                Native.Finish(Native.pc_scene_set_vertices(Handle, Id(shape), vertices.At(rows)));
            }
        }

        /// <summary>Sets a shape's layers, as bits. With none, nothing finds it.</summary>
        public void SetLayers(int shape, int layers) => Native.Check(Native.pc_scene_set_layers(Handle, Id(shape), layers));

        /// <summary>Takes a shape out. No other id changes.</summary>
        public void Remove(int shape)
        {
            lock (fits)
            {
                Native.Check(Native.pc_scene_remove(Handle, Id(shape)));
                fits.Remove(shape);
            }
        }

        /// <summary>
        /// Makes several changes as one, in the words of a scene file:
        /// <c>{"add": [shape], "shapes": [{"id": 0, "radius": 2}], "remove": [id]}</c>.
        /// </summary>
        /// <returns>The id from which new shapes are numbered.</returns>
        public int Edit(string json)
        {
            Native.Finish(Native.pc_scene_edit(Handle, Native.Utf8(json, nameof(json)), out int first));
            return first;
        }

        private static ShapeOptions Upright(ShapeOptions? options)
        {
            ShapeOptions upright = (options ?? new ShapeOptions()).WithOwnMatrix();
            Fit.Terrain.Undo(upright.Matrix);
            return upright;
        }

        private int AddRound(ShapeOptions? options, float height, Func<ShapeOptions?, float, int> add)
        {
            if (options is null or { Matrix: null, Placement: { IsEven: true } })
            {
                return add(options, height);
            }
            ShapeOptions fitted = options.WithOwnMatrix();
            Fit fit = default(Fit).Round(fitted.Matrix, height);
            return Keep(add(fitted, fit.Height), fit);
        }

        private int Keep(int shape, Fit fit)
        {
            lock (fits)
            {
                fits[shape] = fit;
                return shape;
            }
        }

        private int Add(string kind, ShapeOptions? options, params double[] sizes) =>
            Add(options, (Native.ShapeOptions* it, out int id) =>
                Native.pc_scene_add(Handle, it, Native.Utf8(kind, nameof(kind)), sizes, (nuint)sizes.Length, out id));

        private static int Add(ShapeOptions? options, Adder add)
        {
            options ??= new ShapeOptions();
            options.Check();
            fixed (double* matrix = options.Matrix)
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
