// Calls each method of Original and of Printed with the same seeded inputs, and prints a line for
// each whose result or fields differ.
using System;
using System.Linq;
using System.Reflection;

static class RoundTrip
{
    const int Trials = 300;

    static readonly long[] Edges = {
        127, 128, 255, 256, -128, 32767, -32768, 65535, 65536, int.MaxValue, int.MinValue,
        uint.MaxValue, long.MaxValue, long.MinValue, 97, 99, 100, 1000
    };
    static readonly double[] Reals = {
        0, -0.0, 0.5, 1, -2, 100, 1e9, double.NaN, double.PositiveInfinity, double.NegativeInfinity
    };

    static long Integer(Random random)
    {
        switch (random.Next(4))
        {
            case 0: return Edges[random.Next(Edges.Length)];
            case 1: return ((long)random.Next() << 33 ^ random.Next()) >> random.Next(48);
            default: return random.Next(-3, 12);
        }
    }

    static object Any(Type type, Random random)
    {
        if (type == typeof(int[]))
            return Enumerable.Range(0, 8).Select(_ => (int)Integer(random)).ToArray();
        if (type == typeof(float) || type == typeof(double))
            return Convert.ChangeType(random.Next(2) == 0 ? Reals[random.Next(Reals.Length)]
                                                          : random.Next(-999, 999) / 7.0, type);
        long bits = Integer(random);
        object[] choices = {
            (bits & 1) != 0, (byte)bits, (sbyte)bits, (short)bits, (int)bits, (uint)bits, bits
        };
        return choices.First(each => each.GetType() == type);
    }

    // Clang does not always keep the sign of a zero, and this does not show it.
    static string Show(object value)
    {
        if (value is float || value is double)
            return Convert.ToDouble(value).ToString("R");
        return value is int[] ? string.Join(",", (int[])value) : value.ToString();
    }

    static string Run(Type type, string name, int seed)
    {
        var random = new Random(seed);
        object self = Activator.CreateInstance(type);
        foreach (FieldInfo field in type.GetFields())
            field.SetValue(self, Any(field.FieldType, random));
        Func<string> fields = () => string.Join(
            " ", type.GetFields().Select(each => each.Name + "=" + Show(each.GetValue(self))));
        MethodInfo method = type.GetMethod(name);
        object[] given = method.GetParameters().Select(each => Any(each.ParameterType, random))
                               .ToArray();
        string start = "(" + string.Join(", ", given.Select(Show)) + ") with " + fields();
        try
        {
            return start + "\tgives " + Show(method.Invoke(self, given)) + " and " + fields();
        }
        catch (TargetInvocationException thrown)
        {
            return start + "\tthrows " + thrown.InnerException.GetType().Name;
        }
    }

    static void Main(string[] names)
    {
        foreach (string name in names)
            for (int seed = 0; seed < Trials; seed++)
            {
                string original = Run(typeof(Original), name, seed);
                string printed = Run(typeof(Printed), name, seed);
                if (original == printed)
                    continue;
                Console.WriteLine(name + "\t" + original + "\tbut " + printed.Split('\t')[1]);
                break;
            }
    }
}
