// Lists stub assemblies as Mono.Cecil reads them: a line for each fact, with its owner, its kind and
// its value between tabs. Every type that is named is resolved, so a wrong index throws.
//
// usage: list_stubs.exe FOLDER...    A line `==` ends each folder's list.
using System;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Linq;
using Mono.Cecil;

// Finds assemblies in one folder, and never Mono's own.
class FolderResolver : IAssemblyResolver
{
    public readonly List<AssemblyDefinition> All;

    public FolderResolver(string folder)
    {
        var options = new ReaderParameters { AssemblyResolver = this };
        All = Directory.GetFiles(folder).OrderBy(path => path, StringComparer.Ordinal)
            .Select(path => AssemblyDefinition.ReadAssembly(path, options)).ToList();
    }

    public AssemblyDefinition Resolve(AssemblyNameReference name) =>
        All.First(each => each.FullName == name.FullName);
    public AssemblyDefinition Resolve(AssemblyNameReference name, ReaderParameters _) =>
        Resolve(name);
    public void Dispose() {}
}

static class ListStubs
{
    // Of a longer list, which is padding, only both ends are shown.
    const int LongList = 1000;
    static readonly TextWriter Output = new StreamWriter(Console.OpenStandardOutput());

    static void Say(string owner, string kind, object value) =>
        Output.Write(string.Join("\t", Quote(owner), kind, Quote(Text(value))) + "\n");

    static string Quote(string text) =>
        string.Concat(text.Select(c => c < ' ' ? $"\\u{(int)c:x4}" : c.ToString()));

    static string Join<T>(IEnumerable<T> items) => string.Join(", ", items.Select(x => Text(x)));

    static IEnumerable<T> Ends<T>(IList<T> items) =>
        items.Count < LongList ? items : new[] { items[0], items[items.Count - 1] };

    static string Text(object value)
    {
        if (value is TypeReference)
            return Resolved((TypeReference)value).FullName;
        if (value is byte[])
            return BitConverter.ToString((byte[])value).Replace("-", "").ToLower();
        if (value is CustomAttributeArgument[])
            return "{" + Join((CustomAttributeArgument[])value) + "}";
        if (value is CustomAttributeArgument) {
            var argument = (CustomAttributeArgument)value;
            return $"({Resolved(argument.Type).Name}){Text(argument.Value)}";
        }
        if (value is float || value is double)
            return ((IFormattable)value).ToString("R", CultureInfo.InvariantCulture);
        return value == null ? "null" : Convert.ToString(value, CultureInfo.InvariantCulture);
    }

    static TypeReference Resolved(TypeReference type)
    {
        if (type.IsGenericInstance)
            Join(((GenericInstanceType)type).GenericArguments);
        if (!type.GetElementType().IsGenericParameter && type.Resolve() == null)
            throw new Exception("cannot resolve " + type);
        return type;
    }

    static void Attributes(string owner, ICustomAttributeProvider provider)
    {
        foreach (var each in provider.CustomAttributes) {
            var named = each.Fields.Concat(each.Properties)
                .Select(x => x.Name + "=" + Text(x.Argument));
            var arguments = Join(each.ConstructorArguments.Select(x => Text(x)).Concat(named));
            var type = each.Constructor.Resolve().DeclaringType;
            if (type.Namespace == "Cpp2ILInjected")
                Say(owner, type.Name, arguments.Replace("(String)", ""));
            else
                Say(owner, "attribute", $"{each.AttributeType.Name}({arguments})");
        }
    }

    static void Generics(string owner, IGenericParameterProvider provider)
    {
        foreach (var each in provider.GenericParameters)
            Say(owner, "generic", $"{each.Name} {(int)each.Attributes:x}: " +
                                  Join(each.Constraints.Select(x => x.ConstraintType)));
    }

    static string Member(MemberReference member, string kind, object value)
    {
        var owner = member is TypeReference ? member.FullName
                                            : member.DeclaringType.FullName + "::" + member.Name;
        Say(owner, kind, value);
        Say(owner, "token", $"0x{member.MetadataToken.ToUInt32():X}");
        Attributes(owner, (ICustomAttributeProvider)member);
        return owner;
    }

    static void Field(FieldDefinition field)
    {
        var owner = Member(field, "field", $"{(int)field.Attributes:x} {Text(field.FieldType)}");
        if (field.HasConstant)
            Say(owner, "constant", $"{field.Constant?.GetType().Name} {Text(field.Constant)}");
        if (field.HasLayoutInfo)
            Say(owner, "offset", field.Offset);
        if (field.RVA != 0)
            Say(owner, "data", field.InitialValue);
    }

    static void Method(MethodDefinition method)
    {
        var parameters = Join(method.Parameters.Select(x => x.ParameterType));
        var owner = Member(method, "method",
                           $"{(int)method.Attributes:x} {Text(method.ReturnType)} ({parameters})");
        Generics(owner, method);
        Attributes(owner + " result", method.MethodReturnType);
        foreach (var each in method.Parameters) {
            var value = each.HasConstant ? " = " + Text(each.Constant) : "";
            Say(owner, "parameter", $"{(int)each.Attributes:x} {each.Name}{value}");
            Attributes(owner + " " + each.Name, each);
        }
        foreach (var each in method.Overrides)
            Say(owner, "overrides", Text(each.DeclaringType) + "::" + each.Resolve().Name);
        if (method.HasPInvokeInfo)
            Say(owner, "import", method.PInvokeInfo.Module.Name + " " + method.PInvokeInfo.EntryPoint);
        if (method.RVA != 0)
            Say(owner, "body", Join(method.Body.Instructions.Select(x => x.OpCode)));
    }

    static string Names(params MethodDefinition[] accessors) => Join(accessors.Select(x => x?.Name));

    static void Type(TypeDefinition type)
    {
        var owner = Member(type, "type", $"{(int)type.Attributes:x} {Text(type.BaseType)}");
        Generics(owner, type);
        foreach (var each in type.Interfaces)
            Say(owner, "implements", each.InterfaceType);
        if (type.HasLayoutInfo)
            Say(owner, "layout", $"pack {type.PackingSize} size {type.ClassSize}");
        foreach (var each in Ends(type.Fields))
            Field(each);
        foreach (var each in Ends(type.Methods))
            Method(each);
        foreach (var each in Ends(type.Properties))
            Member(each, "property", $"{Text(each.PropertyType)}: " +
                                     Names(each.GetMethod, each.SetMethod));
        foreach (var each in Ends(type.Events))
            Member(each, "event", $"{Text(each.EventType)}: " +
                                  Names(each.AddMethod, each.RemoveMethod, each.InvokeMethod));
    }

    static void Assembly(AssemblyDefinition assembly)
    {
        var module = assembly.MainModule;
        var owner = "[" + assembly.Name.Name + "]";
        Say(owner, "assembly", assembly.FullName);
        Say(owner, "guid", module.Mvid);
        Attributes(owner, assembly);
        Attributes(owner + " module", module);
        foreach (var each in module.AssemblyReferences)
            Say(owner, "reference", module.AssemblyResolver.Resolve(each).Name.Name);
        foreach (var each in module.ExportedTypes)
            Say(owner, "forwards", each.Resolve());
        foreach (EmbeddedResource each in module.Resources)
            Say(owner, "resource", each.Name + " " + Text(each.GetResourceData()));
        var types = module.GetTypes().ToLookup(each => each.Namespace == "Cpp2ILInjected");
        foreach (var each in Ends(types[false].ToList()).Concat(types[true]))
            Type(each);
    }

    static void Main(string[] folders)
    {
        foreach (var folder in folders) {
            new FolderResolver(folder).All.ForEach(Assembly);
            Output.Write("==\n");
        }
        Output.Flush();
    }
}
