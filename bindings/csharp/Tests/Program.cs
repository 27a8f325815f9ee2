using System;
using System.Linq;
using System.Reflection;

namespace Netreckon.Tests
{
    /// <summary>Runs every public static method of the classes named *Tests, or the one job that an argument names.</summary>
    internal static class Program
    {
        private static int Main(string[] args)
        {
            switch (args.FirstOrDefault())
            {
                case "--scenario":
                    using (var scenario = new Scenario())
                    {
                        Console.WriteLine(scenario.Run());
                    }
                    return 0;
                case "--layouts":
                    Layouts.PrintAsC();
                    return 0;
                case "--old-library":
                    return Run(typeof(OldLibrary));
                default:
                    return Run(typeof(Program).Assembly.GetTypes().Where(type => type.Name.EndsWith("Tests", StringComparison.Ordinal)).ToArray());
            }
        }

        private static int Run(params Type[] suites)
        {
            int passed = 0, failed = 0;
            foreach (MethodInfo test in suites.SelectMany(suite => suite.GetMethods(BindingFlags.Public | BindingFlags.Static)))
            {
                try
                {
                    test.Invoke(null, null);
                    passed++;
                }
                catch (TargetInvocationException failure)
                {
                    Console.WriteLine($"{test.DeclaringType!.Name}.{test.Name} failed: {failure.InnerException}");
                    failed++;
                }
            }
            Console.WriteLine($"{passed} passed, {failed} failed");
            return failed == 0 && passed > 0 ? 0 : 1;
        }
    }
}
