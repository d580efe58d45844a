using System;
using System.Collections.Generic;
using System.Text;

namespace Planecast
{
    /// <summary>Where batches are cast.</summary>
    public enum Backend
    {
        /// <summary>Whichever should be faster for each cast.</summary>
        Auto,
        /// <summary>SIMD on all cores.</summary>
        Cpu,
        /// <summary>The best adapter, even a software one. With none, no scene is made.</summary>
        Gpu,
    }

    /// <summary>
    /// Shapes to cast at. Any number of threads may cast and edit at once, and a cast sees the scene as it
    /// was between two edits. An edit that throws has changed nothing.
    /// </summary>
    public sealed unsafe partial class Scene : IDisposable
    {
        /// <summary>The mask that finds every layer.</summary>
        public const int AllLayers = -1;
        /// <summary>Stands for no shape.</summary>
        public const int NoShape = -1;

        private readonly SceneHandle handle;
        private bool hasWarnedOfFloats;

        /// <summary>Makes a scene with no shapes.</summary>
        public Scene(Backend backend = Backend.Auto)
        {
            Native.SceneOptions options = OptionsOf(backend, false);
            Native.Check(Native.pc_scene_new(&options, out handle));
        }

        private Scene(SceneHandle handle) => this.handle = handle;

        /// <summary>The number of shapes.</summary>
        public int ShapeCount
        {
            get
            {
                Native.Check(Native.pc_scene_describe(Handle, out nuint shapes, null));
                return (int)shapes;
            }
        }

        private SceneHandle Handle => handle.IsClosed ? throw new ObjectDisposedException(nameof(Scene)) : handle;

        /// <summary>Reads a scene file, a model or a raster, and the files that it names.</summary>
        /// <param name="path">The file.</param>
        /// <param name="backend">Where batches are cast.</param>
        /// <param name="splitObjects">Whether an .obj file gives a shape for each of its objects.</param>
        public static Scene Load(string path, Backend backend = Backend.Auto, bool splitObjects = false)
        {
            Native.SceneOptions options = OptionsOf(backend, splitObjects);
            Native.Finish(Native.pc_scene_load(Native.Utf8(path, nameof(path)), &options, out SceneHandle loaded));
            return new Scene(loaded);
        }

        /// <summary>As <see cref="Load"/>, from memory. It opens no file. The name's ending tells the format.</summary>
        public static Scene Read(
            string name, ReadOnlySpan<byte> bytes, Backend backend = Backend.Auto, bool splitObjects = false)
        {
            Native.SceneOptions options = OptionsOf(backend, splitObjects);
            fixed (byte* first = bytes)
            {
                byte[] text = Native.Utf8(name, nameof(name));
                Native.Finish(Native.pc_scene_read(text, first, (nuint)bytes.Length, &options, out SceneHandle read));
                return new Scene(read);
            }
        }

        /// <summary>A scene that keeps this version, as for lag compensation. The two share their meshes.</summary>
        public Scene Clone()
        {
            lock (fits)
            {
                Scene clone = Snapshot();
                foreach (KeyValuePair<int, Fit> it in fits)
                {
                    clone.fits.Add(it.Key, it.Value);
                }
                return clone;
            }
        }

        /// <summary>The box around all shapes but planes, if there are any.</summary>
        public (Vector3d Min, Vector3d Max)? GetBounds()
        {
            Vector3d* corners = stackalloc Vector3d[2];
            Native.Check(Native.pc_scene_describe(Handle, out _, corners));
            return double.IsNaN(corners->X) ? null : (corners[0], corners[1]);
        }

        /// <summary>A shape's name, which is empty if it has none.</summary>
        public string GetName(int shape)
        {
            for (int room = 64; ;)
            {
                using Rented<byte> name = new(room);
                fixed (byte* first = name.Span)
                {
                    Native.Check(Native.pc_scene_name(Handle, Id(shape), first, (nuint)room, out nuint length));
                    if (length < (nuint)room)
                    {
                        return Encoding.UTF8.GetString(first, (int)length);
                    }
                    room = checked((int)length + 1);
                }
            }
        }

        /// <summary>Frees it, once the calls that use it have ended.</summary>
        public void Dispose() => handle.Dispose();

        /// <summary>A clone that is only cast at, and so waits for no move.</summary>
        private Scene Snapshot()
        {
            Native.Check(Native.pc_scene_clone(Handle, out SceneHandle clone));
            return new Scene(clone) { QueriesHitBackfaces = QueriesHitBackfaces, hasWarnedOfFloats = hasWarnedOfFloats };
        }

        // The library's ids have no sign.
        private static int Id(int shape) => shape >= 0
            ? shape
            : throw new ArgumentException($"The shape {shape} is not in this scene. A miss has the shape -1, so test IsHit first.");

        private static int IdOrNone(int shape) => shape == NoShape ? shape : Id(shape);

        private static Native.SceneOptions OptionsOf(Backend backend, bool splitObjects)
        {
            Library.CheckVersion();
            return new() { Size = sizeof(Native.SceneOptions), Backend = backend, SplitObjects = splitObjects ? 1u : 0u };
        }
    }
}
