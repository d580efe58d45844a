using System;
using System.IO;
using System.Numerics;
using System.Runtime.InteropServices;
using System.Text;

namespace Planecast
{
    /// <summary>The twin of planecast.h. The library refuses a struct whose size differs from its own.</summary>
    internal static unsafe class Native
    {
#if UNITY_IOS && !UNITY_EDITOR
        private const string Name = "__Internal";
#else
        private const string Name = "planecast_c";
#endif
        private const CallingConvention C = CallingConvention.Cdecl;
        public const uint AbiVersion = 1;

        public struct Vectors
        {
            public void* Data;
            public nuint Count, Stride;
            public uint IsDouble;
        }

        public struct SceneOptions
        {
            public int Size;
            public Backend Backend;
            public uint SplitObjects;
        }

        public struct ShapeOptions
        {
            public int Size, Layers, Order, TwoSided;
            public float Transmittance;
            public Placement Transform;
            public double* Matrix;
            public byte* Name;
        }

        [Flags]
        public enum Flags
        {
            CullBack = 1,
            Touching = 2,
            PerShape = 4,
            SortDraw = 8,
            Signed = 16,
            Sum = 32,
            Cosine = 64,
            Verify = 128,
        }

        public struct Options
        {
            public int Size;
            public Flags Flags;
            public float TMin, TMax, Radius;
            public int Mask, MaxHits;
        }

        public enum Source
        {
            Rays,
            PackedRays,
            UnitRays,
            Segments,
            SegmentGrid,
            Points,
            Grid,
            Fan,
            Pixels,
            ScreenPoints,
        }

        public struct Batch
        {
            public int Size;
            public Source Source;
            public Vectors Starts, Towards;
            public nuint CellsX, CellsY, CellsZ;
            public Camera* Camera;
            public IntPtr Fan;
            public Vector3* Normals;
            public Quaternion* Rotations;
            public RayFilter* Filters;
        }

        public struct Results
        {
            public int Size;
            public nuint Capacity;
            public void* Records;
            public nuint* Offsets;
            public Vector3d* Points, Spawns;
            public Vector3* Normals;
            public float* Depths;
            public nuint Rows, GpuRays;
        }

        [DllImport(Name, CallingConvention = C)]
        public static extern uint pc_abi_version();

        [DllImport(Name, CallingConvention = C)]
        public static extern void pc_shutdown();

        [DllImport(Name, CallingConvention = C)]
        public static extern Status pc_set_threads(int count);

        [DllImport(Name, CallingConvention = C)]
        public static extern IntPtr pc_last_error();

        [DllImport(Name, CallingConvention = C)]
        public static extern IntPtr pc_take_warnings();

        [DllImport(Name, CallingConvention = C)]
        public static extern Status pc_scene_new(SceneOptions* options, out SceneHandle scene);

        [DllImport(Name, CallingConvention = C)]
        public static extern Status pc_scene_load(byte[] path, SceneOptions* options, out SceneHandle scene);

        [DllImport(Name, CallingConvention = C)]
        public static extern Status pc_scene_read(
            byte[] name, byte* bytes, nuint size, SceneOptions* options, out SceneHandle scene);

        [DllImport(Name, CallingConvention = C)]
        public static extern Status pc_scene_clone(SceneHandle scene, out SceneHandle clone);

        [DllImport(Name, CallingConvention = C)]
        public static extern Status pc_scene_clone(SceneHandle scene, out IntPtr clone);

        [DllImport(Name, CallingConvention = C)]
        public static extern void pc_scene_free(IntPtr scene);

        [DllImport(Name, CallingConvention = C)]
        public static extern Status pc_scene_edit(SceneHandle scene, byte[] json, out int firstId);

        [DllImport(Name, CallingConvention = C)]
        public static extern Status pc_scene_describe(SceneHandle scene, out nuint shapes, Vector3d* bounds);

        [DllImport(Name, CallingConvention = C)]
        public static extern Status pc_scene_name(
            SceneHandle scene, int id, byte* name, nuint capacity, out nuint length);

        [DllImport(Name, CallingConvention = C)]
        public static extern Status pc_scene_matrix(SceneHandle scene, int id, double* matrix);

        [DllImport(Name, CallingConvention = C)]
        public static extern Status pc_scene_sizes(SceneHandle scene, int id, Vector3d* sizes);

        [DllImport(Name, CallingConvention = C)]
        public static extern Status pc_scene_add(
            SceneHandle scene, ShapeOptions* options, byte[] kind, double[] sizes, nuint count, out int id);

        [DllImport(Name, CallingConvention = C)]
        public static extern Status pc_scene_add_mesh(
            SceneHandle scene, ShapeOptions* options, Vectors vertices, int* triangles, nuint count, out int id);

        [DllImport(Name, CallingConvention = C)]
        public static extern Status pc_scene_add_heightfield(
            SceneHandle scene, ShapeOptions* options, float* heights, nuint rows, nuint columns, double* spacing, out int id);

        [DllImport(Name, CallingConvention = C)]
        public static extern Status pc_scene_add_instance(SceneHandle scene, ShapeOptions* options, int of, out int id);

        [DllImport(Name, CallingConvention = C)]
        public static extern Status pc_scene_move(
            SceneHandle scene, int* ids, nuint count, Placement* transforms, double* matrices);

        [DllImport(Name, CallingConvention = C)]
        public static extern Status pc_scene_set_vertices(SceneHandle scene, int id, Vectors vertices);

        [DllImport(Name, CallingConvention = C)]
        public static extern Status pc_scene_set_layers(SceneHandle scene, int id, int layers);

        [DllImport(Name, CallingConvention = C)]
        public static extern Status pc_scene_set_layers(IntPtr scene, int id, int layers);

        [DllImport(Name, CallingConvention = C)]
        public static extern Status pc_scene_remove(SceneHandle scene, int id);

        [DllImport(Name, CallingConvention = C)]
        public static extern Status pc_fan_new(Vectors directions, float* weights, out FanHandle fan);

        [DllImport(Name, CallingConvention = C)]
        public static extern void pc_fan_free(IntPtr fan);

        [DllImport(Name, CallingConvention = C)]
        public static extern Status pc_cast(
            SceneHandle scene, Options* options, byte* query, Batch* batch, Results* results);

        [DllImport(Name, CallingConvention = C)]
        public static extern Status pc_raycast(
            SceneHandle scene, Options* options, Ray* ray, int ignore, Hit* hit, Vector3d* point, Vector3* normal);

        [DllImport(Name, CallingConvention = C)]
        public static extern Status pc_raycast(
            IntPtr scene, Options* options, Ray* ray, int ignore, Hit* hit, Vector3d* point, Vector3* normal);

        public static byte[] Utf8(string text, string name)
        {
            if (text is null)
            {
                throw new ArgumentNullException(name);
            }
            if (text.Contains('\0'))
            {
                throw new ArgumentException("The text holds a zero character; remove it.", name);
            }
            return Encoding.UTF8.GetBytes(text + "\0");
        }

        public static void Check(Status status)
        {
            if (status != Status.Ok)
            {
                throw ExceptionFor(status);
            }
        }

        /// <summary>For a call that may warn.</summary>
        public static void Finish(Status status)
        {
            bool hasWarnedOfFloats = false;
            Finish(status, ref hasWarnedOfFloats);
        }

        public static void Finish(Status status, ref bool hasWarnedOfFloats)
        {
            // It is read first, since a handler of warnings may call the library again.
            Exception? failure = status == Status.Ok ? null : ExceptionFor(status);
            Library.Warn((byte*)pc_take_warnings(), ref hasWarnedOfFloats);
            if (failure is not null)
            {
                throw failure;
            }
        }

        public static void CheckLength(long found, long wanted, string name)
        {
            if (found != wanted)
            {
                throw new ArgumentException($"There are {found} {name}; pass exactly {wanted}.", name);
            }
        }

        private static Exception ExceptionFor(Status status)
        {
            string message = Marshal.PtrToStringUTF8(pc_last_error())
                .Replace("`t_min`", "`minDistance`", StringComparison.Ordinal)
                .Replace("`t_max`", "`maxDistance`", StringComparison.Ordinal);
            return status switch
            {
                Status.Invalid or Status.ShortBuffer => new ArgumentException(message),
                Status.Io => new IOException(message),
                _ => new PlanecastException(status, message),
            };
        }
    }
}
