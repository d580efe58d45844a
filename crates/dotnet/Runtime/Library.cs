// Unity does not define it, and Trace would then drop every warning.
#define TRACE

using System;
using System.Diagnostics;
using System.Text;

namespace Planecast
{
    /// <summary>What all scenes share.</summary>
    public static class Library
    {
        private static readonly byte[] CoarseRays = Encoding.ASCII.GetBytes("the rays' positions are float32");

        /// <summary>
        /// What to tell the user, such as what was skipped in a file. It is raised on the thread that made
        /// the call. With no handler, warnings go to <see cref="Trace"/>.
        /// </summary>
        public static event Action<string>? Warning;

        /// <summary>
        /// Waits for the work on the library's threads, closes the GPU and ends them. Scenes stay
        /// valid, and a later call starts what it needs.
        /// </summary>
        public static void Shutdown() => Native.pc_shutdown();

        /// <summary>Shuts down, and has later calls use so many threads. 0 is one for each core.</summary>
        public static void SetThreads(int count)
        {
            if (count < 0)
            {
                throw new ArgumentOutOfRangeException(nameof(count), count, "Give 0 or more threads.");
            }
            Native.Check(Native.pc_set_threads(count));
        }

        /// <summary>A script casts in every frame, so the warning of coarse rays comes once, and then leaves no garbage.</summary>
        internal static unsafe void Warn(byte* lines, ref bool hasWarnedOfFloats)
        {
            int length = 0;
            while (lines != null && lines[length] != 0)
            {
                length++;
            }
            ReadOnlySpan<byte> text = new(lines, length);
            if (text.StartsWith(CoarseRays))
            {
                text = hasWarnedOfFloats ? text[(text.IndexOf((byte)'\n') is int end and >= 0 ? end : length)..] : text;
                hasWarnedOfFloats = true;
            }
            if (text.IsEmpty)
            {
                return;
            }
            string remedy = text.StartsWith(CoarseRays) ? "as Vector3d, and cast them in a Batch" : "as Vector3d";
            string all = Encoding.UTF8.GetString(text).Replace("keep them as float64", $"keep them {remedy}", StringComparison.Ordinal);
            foreach (string line in all.Split('\n', StringSplitOptions.RemoveEmptyEntries))
            {
                (Warning ?? (it => Trace.TraceWarning(it)))(line);
            }
        }

        internal static void CheckVersion()
        {
            uint found = Native.pc_abi_version();
            if (found != Native.AbiVersion)
            {
                throw new PlanecastException(
                    Status.Bug,
                    $"planecast_c has the ABI {found}, not {Native.AbiVersion}; use the one that came with this package.");
            }
        }
    }
}
