using System;
using System.Linq;
using System.Reflection;
using System.Runtime.InteropServices;

namespace Netreckon.Tests
{
    internal static class Layouts
    {
        /// <summary>Prints this runtime's layout of every raw struct as C, which compiles only if the header agrees.</summary>
        public static void PrintAsC()
        {
            Console.WriteLine("#include <netreckon.h>");
            Type[] structs = typeof(Library).Assembly.GetTypes()
                .Where(type => type.IsValueType && type.Name.StartsWith("nr_", StringComparison.Ordinal))
                .ToArray();
            Check.True(structs.Length > 0, "there are raw structs");
            foreach (Type type in structs)
            {
                Assert($"sizeof({type.Name}) == {Marshal.SizeOf(type)}");
                foreach (FieldInfo field in type.GetFields())
                {
                    int size = field.FieldType.IsPointer ? IntPtr.Size : Marshal.SizeOf(field.FieldType);
                    Assert($"offsetof({type.Name}, {field.Name}) == {Marshal.OffsetOf(type, field.Name)}");
                    Assert($"sizeof((({type.Name} *)0)->{field.Name}) == {size}");
                }
            }
        }

        private static void Assert(string condition) => Console.WriteLine($"_Static_assert({condition}, \"C# has {condition}\");");
    }
}
