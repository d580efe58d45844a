using System;
using System.Linq;
using System.Numerics;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Planecast.Tests
{
    /// <summary>Runs each public method of the classes of tests. It needs no package, so it runs on Mono too.</summary>
    internal static class Program
    {
        public const int Floor = 0, Ball = 1, Crate = 2;
        public static readonly Vector3 Down = -Vector3.UnitY;

        /// <summary>A floor of side 20, a ball of radius 1 at (0, 3, 0), and on layer 2 a crate of side 2 at (5, 1.5, 0).</summary>
        public static Scene Yard(Backend backend = Backend.Cpu)
        {
            Scene scene = new(backend);
            Vector3[] corners = { new(-10, 0, -10), new(-10, 0, 10), new(10, 0, 10), new(10, 0, -10) };
            scene.AddMesh(corners, stackalloc[] { 0, 1, 2, 0, 2, 3 });
            scene.AddSphere(1, new ShapeOptions { Placement = Placement.At(0, 3, 0), Name = "Kugel ö" });
            scene.AddBox(new Vector3(2), new ShapeOptions { Placement = Placement.At(5, 1.5, 0), Layers = 2, Order = -7, Transmittance = 0.5f });
            return scene;
        }

        public static Ray Above(float x, float z) => new(new Vector3(x, 10, z), Down);

        public static void Check(bool holds, [CallerLineNumber] int line = 0)
        {
            if (!holds)
            {
                throw new InvalidOperationException($"The check on line {line} failed.");
            }
        }

        public static void Near(double found, double wanted, [CallerLineNumber] int line = 0) =>
            Check(Math.Abs(found - wanted) < 1e-4, line);

        public static void Throws<T>(string words, Action action, [CallerLineNumber] int line = 0) where T : Exception
        {
            try
            {
                action();
            }
            catch (T error) when (error.Message.Contains(words, StringComparison.Ordinal))
            {
                return;
            }
            Check(false, line);
        }

        private static int Main(string[] args)
        {
            if (args.Length > 0)
            {
                Manual.Run();
                return 0;
            }
            Type[] classes = { typeof(PhysicsTests), typeof(ColliderTests), typeof(BatchTests), typeof(SceneTests), typeof(BadInputTests), typeof(SampleTests) };
            MethodInfo[] tests = classes.SelectMany(it => it.GetMethods(BindingFlags.Public | BindingFlags.Static)).ToArray();
            int failures = 0;
            foreach (MethodInfo test in tests)
            {
                try
                {
                    test.Invoke(null, null);
                }
                catch (TargetInvocationException error)
                {
                    failures++;
                    Console.WriteLine($"{test.DeclaringType.Name}.{test.Name}: {error.InnerException}");
                }
            }
            Console.WriteLine($"{tests.Length - failures} of {tests.Length} tests pass on {RuntimeInformation.FrameworkDescription}.");
            return Math.Min(failures, 1);
        }
    }
}
