using System;

namespace Planecast
{
    /// <summary>How a call of the native library ended.</summary>
    public enum Status
    {
        /// <summary>It succeeded.</summary>
        Ok,
        /// <summary>A value cannot be used. It is thrown as an <see cref="ArgumentException"/>.</summary>
        Invalid,
        /// <summary>A file cannot be read. It is thrown as an <see cref="System.IO.IOException"/>.</summary>
        Io,
        /// <summary>The work does not fit in memory, or on the device.</summary>
        TooLarge,
        /// <summary>There is no GPU, or it failed.</summary>
        Gpu,
        /// <summary><see cref="QueryOptions.Verify"/> found an answer outside its error bound.</summary>
        WrongResult,
        /// <summary>A span of results is too short. It is thrown as an <see cref="ArgumentException"/>.</summary>
        ShortBuffer,
        /// <summary>planecast has a bug, or the native library is of another release.</summary>
        Bug,
    }

    /// <summary>A failure that is not the fault of an argument or a file.</summary>
    public sealed class PlanecastException : Exception
    {
        internal PlanecastException(Status status, string message) : base(message) => Status = status;

        /// <summary>What sort of failure it is.</summary>
        public Status Status { get; }
    }
}
