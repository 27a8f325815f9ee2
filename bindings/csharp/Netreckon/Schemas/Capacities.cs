using System.Runtime.InteropServices;

// A type cannot take a number in C#, so a capacity is given as a struct of that size. Capacities multiply:
// Capacity10<Capacity10<Item>> is room for 100.
namespace Netreckon
{
    /// <summary>Room for 2 values, as the capacity of a fixed string or list.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct Capacity2<T> where T : unmanaged
    {
        private readonly T first, second;
    }

    /// <summary>Room for 4 values, as the capacity of a fixed string or list.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct Capacity4<T> where T : unmanaged
    {
        private readonly Capacity2<T> first, second;
    }

    /// <summary>Room for 8 values, as the capacity of a fixed string or list.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct Capacity8<T> where T : unmanaged
    {
        private readonly Capacity4<T> first, second;
    }

    /// <summary>Room for 10 values, as the capacity of a fixed string or list.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct Capacity10<T> where T : unmanaged
    {
        private readonly Capacity2<T> first, second, third, fourth, fifth;
    }

    /// <summary>Room for 16 values, as the capacity of a fixed string or list.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct Capacity16<T> where T : unmanaged
    {
        private readonly Capacity8<T> first, second;
    }

    /// <summary>Room for 32 values, as the capacity of a fixed string or list.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct Capacity32<T> where T : unmanaged
    {
        private readonly Capacity16<T> first, second;
    }

    /// <summary>Room for 64 values, as the capacity of a fixed string or list.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct Capacity64<T> where T : unmanaged
    {
        private readonly Capacity32<T> first, second;
    }

    /// <summary>Room for 128 values, as the capacity of a fixed string or list.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct Capacity128<T> where T : unmanaged
    {
        private readonly Capacity64<T> first, second;
    }

    /// <summary>Room for 256 values, as the capacity of a fixed string or list.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct Capacity256<T> where T : unmanaged
    {
        private readonly Capacity128<T> first, second;
    }
}
