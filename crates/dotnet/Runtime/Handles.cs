using Microsoft.Win32.SafeHandles;

namespace Planecast
{
    // Every call holds its handle, so another thread's Dispose takes effect once the call has ended.
    internal sealed class SceneHandle : SafeHandleZeroOrMinusOneIsInvalid
    {
        public SceneHandle() : base(true) { }

        protected override bool ReleaseHandle()
        {
            Native.pc_scene_free(handle);
            return true;
        }
    }

    internal sealed class FanHandle : SafeHandleZeroOrMinusOneIsInvalid
    {
        public FanHandle() : base(true) { }

        protected override bool ReleaseHandle()
        {
            Native.pc_fan_free(handle);
            return true;
        }
    }
}
